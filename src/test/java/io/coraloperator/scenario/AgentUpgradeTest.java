package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.registry.Registry;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AgentUpgradeTest extends AgentTest {
  @Test
  void anUpgradeThatDoesNotRollOutIsRolledBackAndNotRetriedUnasked() {
    var cluster = readyCluster("");
    var credential = target.agentCredential();

    cluster.edit("spec: {agent: {chart: {version: %s}}}".formatted(Registry.BROKEN_VERSION));
    assertThat(awaitReason(cluster, "RolledBack").getMessage())
        .contains("revision 2", "deadline", "reconcile-at");
    assertThat(cluster.condition("Stalled").orElseThrow().getStatus()).isEqualTo("True");
    assertThat(cluster.at("/status/agentVersion").asText()).isEqualTo("1.0.0");

    cluster.editStatus("status: null");
    operator().restart();
    awaitReason(cluster, "RolledBack");
    assertThat(revisions()).hasSize(3);

    reconcile(cluster);
    await("a second try and rollback", () -> revisions().size() == 5);
    awaitReason(cluster, "RolledBack");

    // The same manifest, restored from git, has another generation and no annotation.
    cluster.edit("spec: {deletionPolicy: Orphan}").delete();
    awaitGone(cluster);
    awaitReason(
        cluster("prod", "agent: {chart: {version: %s}}".formatted(Registry.BROKEN_VERSION)),
        "RolledBack");
    assertThat(revisions()).hasSize(5);

    awaitReady(cluster.edit("spec: {agent: {chart: {version: 1.0.0}}}"));
    awaitReason(
        cluster.edit("spec: {agent: {chart: {version: %s}}}".formatted(Registry.BROKEN_VERSION)),
        "RolledBack");
    assertThat(revisions()).as("a change that was taken back is new again").hasSize(7);

    awaitReady(cluster.edit("spec: {agent: {chart: {version: 1.1.0}}}"));
    assertThat(cluster.at("/status/agentVersion").asText()).isEqualTo("1.1.0");
    assertThat(target.agentCredential()).isEqualTo(credential);
  }

  @Test
  void anUpgradeThatOnceRolledOutIsNeverRolledBack() {
    var cluster = readyCluster("");
    awaitReady(cluster.edit("spec: {agent: {chart: {version: 1.1.0}}}"));
    dropMarks();
    target.workloads().holdRollouts();
    target.workloads().passDeadlines();
    target.kubectl("rollout", "restart", "deployment/zoorik-agent", "--namespace=zoorik-agent");
    var mark = traffic.mark();

    reconcile(cluster);
    awaitReason(cluster, "RolloutFailed");
    reconcile(cluster.editStatus("status: null"));

    awaitReason(cluster, "RolloutFailed");
    assertThat(revisions()).containsExactly("superseded", "deployed");
    assertOnlyMarkedSince(mark);
  }

  @Test
  void anUpgradeThatTheClusterRejectsIsRolledBack() {
    var cluster = readyCluster("");

    cluster.edit(
        "spec: {agent: {values: {clusterName: half-applied, agent: {resources: {requests: {memory: 9Gi}}}}}}");

    assertThat(awaitReason(cluster, "RolledBack").getMessage())
        .contains("must be less than or equal to memory limit");
    assertThat(revisions()).containsExactly("superseded", "failed", "deployed");
    assertThat(config().at("/data/clusterName").asText()).isEmpty();

    awaitReady(cluster.edit("spec: {agent: {values: null}}"));
    assertThat(revisions()).hasSize(3);
  }

  @Test
  void aFailedFirstInstallIsUpgradedNotReinstalled() {
    var cluster =
        cluster("prod", "agent: {values: {agent: {resources: {requests: {memory: 9Gi}}}}}");
    awaitReason(cluster, "HelmFailed");
    var uid = target.object("v1", "Namespace", "", "zoorik-agent").at("/metadata/uid");

    awaitReady(cluster.edit("spec: {agent: {values: null}}"));

    assertThat(target.object("v1", "Namespace", "", "zoorik-agent").at("/metadata/uid"))
        .isEqualTo(uid);
  }

  @Test
  void aFirstRolloutThatFailsIsReported() {
    var cluster =
        cluster("prod", "agent: {chart: {version: %s}}".formatted(Registry.BROKEN_VERSION));

    assertThat(awaitReason(cluster, "RolloutFailed").getMessage())
        .contains("Deployment zoorik-agent/");
    assertThat(revisions()).containsExactly("deployed");
  }

  @Test
  void itsOwnInterruptedInstallAndUpgradeAreFinished() {
    killAtNextDeploymentWrite();
    var cluster = cluster("prod", "");
    restartWith("pending-install");
    awaitReady(cluster);
    var credential = target.agentCredential();

    killAtNextDeploymentWrite();
    cluster.edit("spec: {agent: {chart: {version: 1.1.0}}}");
    restartWith("pending-upgrade");
    awaitReady(cluster);

    assertThat(revisions()).endsWith("failed", "deployed");
    assertThat(cluster.at("/status/agentVersion").asText()).isEqualTo("1.1.0");
    assertThat(target.agentCredential()).isEqualTo(credential);
  }

  @Test
  void someoneElsesUpgradeRollbackAndUninstallAreWaitedFor() {
    var cluster = readyCluster("");

    whileSomeoneRunsHelm(
        cluster,
        "PATCH",
        "pending-upgrade",
        "upgrade",
        "coral-agent",
        sandbox.registry().shared().ociUrl() + "/coral-agent",
        "--version=1.1.0",
        "--reuse-values",
        "--force-conflicts");
    awaitDeclaredVersionAt(cluster, 3);

    whileSomeoneRunsHelm(
        cluster, "PATCH", "pending-rollback", "rollback", "coral-agent", "2", "--force-conflicts");
    awaitDeclaredVersionAt(cluster, 5);

    whileSomeoneRunsHelm(cluster, "DELETE", "uninstalling", "uninstall", "coral-agent");
    reconcile(cluster);
    awaitReason(cluster, "TokenSpent");
    assertThat(revisions()).isEmpty();
  }

  /** Holds their helm at its first write to a Deployment, for as long as one reconcile takes. */
  private void whileSomeoneRunsHelm(
      KubeObject cluster, String verb, String status, String... command) {
    var gate = new CompletableFuture<Void>();
    var held =
        traffic
            .on(call -> target.received(call) && call.operation().equals(verb + " deployments"))
            .times(1)
            .before(gate::join);
    var throughFront =
        sandbox.workspace().write(namespace + "-kubeconfig", target.adminKubeconfig());
    var arguments =
        Stream.concat(
            Stream.of(command), Stream.of("--namespace=default", "--kubeconfig=" + throughFront));
    var theirs = CompletableFuture.runAsync(() -> target.helm(arguments.toArray(String[]::new)));
    try {
      await("their helm to be held", () -> held.hits() == 1);
      var before = revisions();
      var runs = operator().helmRuns();
      var mark = traffic.mark();

      reconcile(cluster);

      assertThat(awaitReason(cluster, "ReleaseBusy").getMessage()).contains(status);
      assertThat(revisions()).endsWith(status).isEqualTo(before);
      assertThat(operator().helmRuns()).isEqualTo(runs);
      assertThat(traffic.since(mark, Call::write))
          .noneMatch(
              write ->
                  write.request().header("User-Agent").orElseThrow().contains("coral-operator"));
    } finally {
      gate.complete(null);
    }
    theirs.join();
  }

  private void awaitDeclaredVersionAt(KubeObject cluster, int revision) {
    reconcile(cluster);
    await("the declared version to be back", () -> revisions().size() == revision);
    awaitReady(cluster);
    assertThat(cluster.at("/status/agentVersion").asText()).isEqualTo("1.0.0");
  }

  private void killAtNextDeploymentWrite() {
    traffic
        .on(call -> target.received(call) && call.operation().equals("PATCH deployments"))
        .times(1)
        .after(() -> operator().kill());
  }

  private void restartWith(String status) {
    await("the operator to be killed", () -> !operator().isRunning());
    assertThat(revisions()).endsWith(status);
    operator().start();
  }
}
