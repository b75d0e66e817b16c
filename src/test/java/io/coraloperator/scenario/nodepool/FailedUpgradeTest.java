package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.http.Call;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@Quick
class FailedUpgradeTest extends PoolTest {
  @Test
  void neitherARepairNorARenameOfTheClusterRepeatsIt() {
    open(Rig.Cloud.EKS);
    rig.setClusterVersion("1.33");
    var pool = declare("blue", "size: 1, kubernetesVersion: '1.33'");
    awaitReady(pool);
    rig.setClusterVersion("1.34");
    ((EksRig) rig).cluster.failNextUpdate();
    awaitReason(pool.edit("spec: {kubernetesVersion: '1.34'}"), "PoolFailed");
    var mark = traffic.mark();

    rig.resize("blue", 2);
    letPass(Duration.ofMinutes(25));
    assertThat(seen("blue").size()).isOne();
    declareCluster("renamed");
    awaitReason(pool.edit("spec: {clusterRef: {name: renamed}}"), "PoolFailed");

    assertThat(cloudWrites(mark))
        .extracting(Call::operation)
        .doesNotContain("UpdateNodegroupVersion");
    reconcile(pool);
    awaitReady(pool);
  }
}
