package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Finding the resource that needs attention, from Prometheus or kubectl. */
@SmallChart
@Quick
class FindingResourcesTest extends SandboxTest {
  @Test
  void metricsNameAResourceItsReasonAndItsAgentUntilItGoes() {
    var cluster =
        applyCoral("CoralCluster", "prod", "kubeconfigSecretRef: {name: prod-kubeconfig}");
    awaitStalled(cluster);
    assertThat(series()).containsExactly(state("SecretNotFound", "stalled"));

    awaitReady(applyAgentOnlyCluster("prod", leaseTarget()));
    assertThat(series())
        .containsExactlyInAnyOrder(
            state("Reconciled", "ready"),
            "coral_agent_version{resource=\"%s/prod\",version=\"%s\"} 1.0"
                .formatted(namespace, agentChart().version()));

    cluster.delete();
    awaitGone(cluster);
    assertThat(series()).isEmpty();
  }

  @Test
  void kubectlSelectsByReference() {
    applyCoral("CoralNodePool", "mine", "clusterRef: {name: prod}, name: work, size: 1");
    applyCoral("CoralAddon", "mine", "clusterRef: {name: prod}, externalDns: {}");
    applyCoral("CoralAddon", "other", "clusterRef: {name: staging}, externalDns: {}");

    assertThat(
            management()
                .kubectl(
                    "get",
                    "coraladdons,coralnodepools",
                    "-n",
                    namespace,
                    "--field-selector=spec.clusterRef.name=prod",
                    "-o=name")
                .lines())
        .hasSize(2)
        .allMatch(name -> name.endsWith("/mine"));
  }

  private String state(String reason, String state) {
    return "coral_resource_state{kind=\"CoralCluster\",reason=\"%s\",resource=\"%s/prod\",state=\"%s\"} 1.0"
        .formatted(reason, namespace, state);
  }

  private List<String> series() {
    return operator().metrics().lines().filter(line -> line.contains(namespace + "/prod")).toList();
  }
}
