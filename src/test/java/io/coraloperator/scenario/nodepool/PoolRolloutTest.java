package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PoolRolloutTest extends PoolTest {
  @ParameterizedTest
  @EnumSource
  void anUpgradeAndNewLabelsWaitForTheirWaveAndASizeDoesNot(Rig.Cloud cloud) {
    open(cloud);
    var rollout = applyCoral("CoralRollout", "fleet", "waves: [{name: all, approval: Manual}]");
    cluster.edit("spec: {rolloutRef: {name: fleet}}");
    var patch = cloud == Rig.Cloud.OKE ? ".1" : "";
    rig.setClusterVersion("1.33");
    var pool = ready(declare("blue", "size: 2, kubernetesVersion: '1.33%s'".formatted(patch)));
    rig.setClusterVersion("1.34");

    pool.edit("spec: {size: 3, labels: {team: web}, kubernetesVersion: '1.34%s'}".formatted(patch));
    letPass(Duration.ofMinutes(15));
    awaitReason(pool, "WaitingForRollout");
    assertThat(seen("blue").size()).isEqualTo(3);
    assertThat(seen("blue").labels()).doesNotContainKey("team");
    assertThat(seen("blue").version()).contains("1.33");

    rollout.annotate(
        "coral-operator.io/approve", "all/" + pool.at("/status/rollout/change/id").asText());
    ready(pool);
    assertThat(seen("blue").labels()).containsEntry("team", "web");
    assertThat(seen("blue").version()).contains("1.34");
    awaitReady(rollout);
  }
}
