package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Something else keeps undoing what the operator writes. */
class SecondManagerTest extends AgentTest {

  @Test
  void aContestedFieldIsLeftWhileOtherRepairGoesOn() {
    var cluster = readyCluster("");
    for (int round = 0; round < 4; round++) {
      await("the repair", () -> config().at("/data/clusterName").asText().isEmpty());
      config().editAs("terraform", "data: {clusterName: theirs}");
      // A rotated Secret starts a reconcile, and is no edit.
      secret("kubeconfig", Map.of("value", target.adminKubeconfig() + "\n# rotation " + round));
    }
    assertThat(awaitReason(cluster, "ManagedElsewhere").getMessage())
        .contains("terraform", "data.clusterName", "zoorik-agent-config");

    var url = config().at("/data/controlPlaneUrl");
    config().edit("data: {controlPlaneUrl: elsewhere}");
    await("the other field's repair", () -> config().at("/data/controlPlaneUrl").equals(url));
    assertThat(config().at("/data/clusterName").asText()).isEqualTo("theirs");

    reconcile(cluster);
    awaitReady(cluster);
    assertThat(config().at("/data/clusterName").asText()).isEmpty();
  }

  @Test
  void aReleaseThatAnotherManagerKeepsUpgradingIsLeftToItAndCanStillBeRemoved() {
    var cluster = readyCluster("agent: {values: {clusterName: ours}}");
    for (int round = 0; round < 4; round++) {
      int ours = 1 + 2 * round;
      await("the operator's revision", () -> revisions().indexOf("deployed") == ours - 1);
      target.helm(
          "upgrade",
          "coral-agent",
          sandbox.registry().shared().ociUrl() + "/coral-agent",
          "--version=1.0.0",
          "--namespace=default",
          "--reuse-values",
          "--force-conflicts",
          "--disable-openapi-validation",
          "--set=clusterName=theirs");
      letPass(Duration.ofMinutes(10));
    }

    assertThat(awaitReason(cluster, "ManagedElsewhere").getMessage())
        .contains("upgrade of Helm release default/coral-agent");
    assertThat(helmValues().path("clusterName").asText()).isEqualTo("theirs");
    assertThat(revisions()).hasSize(8);

    cluster.delete();
    awaitGone(cluster);
    assertThat(revisions()).isEmpty();
  }
}
