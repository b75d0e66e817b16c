package io.coraloperator.sandbox.argocd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.sandbox.demo.Stage;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;

/** A git repository with a copy of deploy/gitops. What is committed points at the sandbox. */
public final class FleetRepository {
  private final Workspace workspace;
  private final Stage stage;
  private final Path draft;
  private final Path repository;

  public FleetRepository(Workspace workspace, Stage stage) throws IOException {
    this.workspace = workspace;
    this.stage = stage;
    draft = workspace.path("fleet-draft");
    repository = workspace.folder("fleet");
    FileUtils.copyDirectory(new File("deploy/gitops"), draft.toFile());
    stage.provide(KubeObject.documents(workspace.run("kustomize", "build", draft.toString())));
    git("init", "--initial-branch=main");
  }

  /** One of the samples in deploy/argocd, for this repository. */
  public String sample(String file) {
    return Child.read(Path.of("deploy/argocd", file))
        .replace("https://git.example.com/platform/fleet.git", "file://" + repository);
  }

  @CanIgnoreReturnValue
  public FleetRepository replace(String file, String old, String text) throws IOException {
    var before = Files.readString(draft.resolve(file));
    assertThat(before).contains(old);
    Files.writeString(draft.resolve(file), before.replace(old, text));
    return this;
  }

  /** Gives the commit's id. */
  public String commit() throws IOException {
    for (var file : FileUtils.listFiles(draft.toFile(), null, true)) {
      var text = Files.readString(file.toPath());
      FileUtils.write(
          repository.resolve(draft.relativize(file.toPath())).toFile(),
          file.getName().equals("kustomization.yaml")
              ? text
              : stage.pointed(KubeObject.documents(text)),
          UTF_8);
    }
    git("add", "--all");
    git("commit", "--message=Change the fleet");
    return git("rev-parse", "HEAD").strip();
  }

  @CanIgnoreReturnValue
  private String git(String... arguments) {
    return workspace.run(
        ArrayUtils.addAll(
            new String[] {
              "git",
              "-C",
              repository.toString(),
              "-c",
              "user.name=test",
              "-c",
              "user.email=test@example.com"
            },
            arguments));
  }
}
