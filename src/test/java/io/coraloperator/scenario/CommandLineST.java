package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.cli.Pipeline;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The archive of make dist, and the pipelines of deploy/ci. */
@NoSharedOperator
class CommandLineST extends SandboxTest {
  private final Workspace workspace = sandbox.workspace();

  /** The job's own script runs, in a repository whose HEAD is a pull request's merge. */
  @Test
  void gitHubsJobPlansWithTheArchiveAndNoJava() {
    operator().start();
    var home = workspace.folder("runner");
    workspace.run("hack/pack-cli", home.resolve("cli.tar.gz").toString());
    workspace.run("tar", "-xzf", home.resolve("cli.tar.gz").toString(), "-C", home.toString());
    workspace.run("bash", "-c", "ln -s $(command -v kubectl) " + home.resolve("kubectl-coral/bin"));

    kubeconfigSecret("kubeconfig", leaseTarget());
    tokenSecret("token");
    workspace.write(
        "runner/git/fleet/kustomization.yaml",
        "{namespace: %s, resources: [prod.yaml]}".formatted(namespace));
    var cluster = "kubeconfigSecretRef: {name: kubeconfig}";
    awaitReady(applyCoral("CoralCluster", "prod", cluster));
    shell(home, "git init --quiet");
    for (var spec : List.of(cluster, cluster + ", agent: " + agentSpec("token"))) {
      workspace.write("runner/git/fleet/prod.yaml", manifest("CoralCluster", "prod", spec));
      shell(
          home,
          "git add . && git -c user.name=dev -c user.email=dev@example.com commit --quiet --message=edit");
    }
    var job = KubeObject.documents(Child.read(Path.of("deploy/ci/github-actions.yaml"))).getFirst();

    shell(
        home,
        job.at("/jobs/plan/steps/2/run").asText(),
        "CORAL_KUBECONFIG=" + Child.read(new Pipeline(sandbox, namespace).kubeconfig()));

    assertThat(home.resolve("plan.md"))
        .content()
        .contains("### Coral plan", "1 cluster: install coral-agent 1.0.0");
  }

  private void shell(Path home, String script, String... variables) {
    workspace.run(
        Stream.of(
                Stream.of(
                    "env",
                    "--ignore-environment",
                    "--chdir=" + home.resolve("git"),
                    "HOME=" + home,
                    "RUNNER_TEMP=" + home,
                    "PATH=" + home.resolve("kubectl-coral/bin") + ":/usr/bin:/bin"),
                Stream.of(variables),
                Stream.of("bash", "-e", "-c", script))
            .flatMap(words -> words)
            .toArray(String[]::new));
  }
}
