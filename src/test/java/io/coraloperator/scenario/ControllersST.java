package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.registry.Registry;
import io.coraloperator.sandbox.registry.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/**
 * The agent's life in a cluster whose rollouts, deadlines, garbage collection and namespace
 * deletion are Kubernetes' own.
 */
class ControllersST extends SandboxTest {
  private final Target target = leaseTarget();
  private final Repository repository = sandbox.registry().newRepository();

  @Test
  void theAgentIsUpgradedRolledBackAndRemoved() throws IOException {
    publish("2.0.0", "2.0.0", 600);
    publish("2.1.0", "2.1.0", 600);
    publish("2.2.0", "broken", 5);
    try (var _ = target.runRealControllers(sandbox.workspace())) {
      kubeconfigSecret("kubeconfig", target);
      tokenSecret("token");
      var cluster =
          applyCoral(
              "CoralCluster",
              "prod",
              "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("token"),
              "agent: {chart: {repository: '%s', version: 2.0.0}}".formatted(repository.ociUrl()));
      awaitReady(cluster);
      assertThat(target.agentPods())
          .singleElement()
          .satisfies(
              pod ->
                  assertThat(pod.getMetadata().getOwnerReferences().getFirst().getKind())
                      .isEqualTo("ReplicaSet"));

      awaitReady(cluster.edit("spec: {agent: {chart: {version: 2.1.0}}}"));
      await("the old pod to go", () -> agentImages().equals(List.of("2.1.0")));
      var healthy = target.agentPods().getFirst().getMetadata().getUid();

      cluster.edit("spec: {agent: {chart: {version: 2.2.0}}}");
      assertThat(awaitReason(cluster, "RolledBack").getMessage())
          .contains("Deployment zoorik-agent/zoorik-agent", "ImagePullBackOff");
      await("the broken pod to go", () -> agentImages().equals(List.of("2.1.0")));
      assertThat(target.agentPods().getFirst().getMetadata().getUid()).isEqualTo(healthy);

      awaitReady(cluster.edit("spec: {agent: {chart: {version: 2.1.0}}}"));
      target.agentDeployment().delete();
      reconcile(cluster);
      await(
          "a pod of the repaired Deployment",
          () ->
              target.agentPods().size() == 1
                  && !target.agentPods().getFirst().getMetadata().getUid().equals(healthy));
      awaitReady(cluster);

      cluster.delete();
      awaitGone(cluster);
      await(
          "the agent's namespaces to go",
          () -> !target.kubectl("get", "namespaces").contains("zoorik"));
      assertThat(target.kubectl("get", "pods,replicasets", "--all-namespaces")).isBlank();
    }
  }

  private List<String> agentImages() {
    return target.agentPods().stream()
        .map(
            pod ->
                StringUtils.substringAfterLast(
                    pod.getSpec().getContainers().getFirst().getImage(), ':'))
        .toList();
  }

  /**
   * The stand-in chart, without the two minutes for which each of its pods must have been ready.
   */
  private void publish(String version, String image, int deadlineSeconds) throws IOException {
    var folder = sandbox.workspace().path("quick-agent-" + version);
    FileUtils.copyDirectory(Registry.AGENT_CHART.toFile(), folder.toFile());
    var template = folder.resolve("templates/agent.yaml");
    Files.writeString(
        template,
        Files.readString(template)
            .replace(
                "minReadySeconds: 120",
                "minReadySeconds: 1\n  progressDeadlineSeconds: " + deadlineSeconds));
    repository.add(sandbox.registry().pack(folder, version, image));
  }
}
