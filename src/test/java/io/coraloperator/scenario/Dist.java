package io.coraloperator.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A folder with what make dist packs, in dist, and the image's files, in root. */
final class Dist {
  static final String IMAGE = "registry.example.com/platform/coral-operator";

  private static Dist packed;

  private final Workspace workspace;
  private final Path folder;
  private final JsonNode imageConfig;

  /** Packs once for all tests. */
  static Dist of(Workspace workspace) {
    if (packed == null) {
      packed = new Dist(workspace);
    }
    return packed;
  }

  private Dist(Workspace workspace) {
    this.workspace = workspace;
    folder = Path.of(workspace.run("mktemp", "--directory").strip());
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> workspace.run("rm", "-rf", folder.toString())));
    var address = "127.0.0.1:" + Child.freePort();
    var base = address + "/java:25";
    try (var registry =
        new Child(
            List.of("crane", "registry", "serve", "--address", address),
            Map.of(),
            workspace.path("images.log"))) {
      registry.awaitStarted(() -> shell("crane catalog " + address).isEmpty());
      shell(
          "echo base >release && tar -cf base.tar release && crane append -f base.tar -t " + base);
      pack(base, "dist");
    }
    shell("mkdir root && crane export - - <dist/coral-operator-image-*.tar | tar -xC root");
    imageConfig =
        Json.parse(shell("tar -xOf dist/coral-operator-image-*.tar --wildcards 'sha256:*'"))
            .path("config");
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  Path chart() {
    return path(shell("ls dist/*.tgz").strip());
  }

  JsonNode imageConfig() {
    return imageConfig;
  }

  /** Runs hack/dist, and gives what it said. */
  String pack(String baseImage, String into) {
    return shell(
        "IMAGE=%s BASE_IMAGE=%s '%s' %s 2>&1"
            .formatted(IMAGE, baseImage, Path.of("hack/dist").toAbsolutePath(), into));
  }

  /** Runs a script in the folder, which is outside the checkout. */
  String shell(String script) {
    return workspace.run("env", "--chdir=" + folder, "bash", "-euo", "pipefail", "-c", script);
  }
}
