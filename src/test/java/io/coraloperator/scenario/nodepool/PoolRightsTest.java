package io.coraloperator.scenario.nodepool;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.scenario.rights.Rights;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pool's life, within the rights that deploy/rights asks for. */
@Quick
class PoolRightsTest extends PoolTest {
  @ParameterizedTest
  @CsvSource({"AKS, azure", "EKS, aws"})
  void fromCreationToDeletion(Rig.Cloud cloud, String folder) {
    var start = traffic.mark();
    open(cloud);
    rig.setClusterVersion("1.33");

    var pool = ready(declare("blue", "size: 2, kubernetesVersion: '1.33', deletionPolicy: Delete"));
    rig.setClusterVersion("1.34");
    change(pool, "size: 3, kubernetesVersion: '1.34', labels: {tier: web}");
    delete(pool);

    Rights.assertEnough(traffic, start, folder, "cluster", "node-pools");
  }
}
