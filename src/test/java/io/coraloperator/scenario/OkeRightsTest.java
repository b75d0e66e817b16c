package io.coraloperator.scenario;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.scenario.rights.Rights;
import org.junit.jupiter.api.Test;

/** A cluster and a pool on OKE, within the rights that deploy/rights asks for. */
class OkeRightsTest extends OkeSandboxTest {
  @Override
  protected ClusterHost host() {
    return sandbox.lightClusters().add();
  }

  @Test
  void aClusterAndItsPool() {
    var start = traffic.mark();
    awaitReady(applyCluster());
    Rights.assertEnough(traffic, start, "oci", "cluster");

    var pool =
        applyPool(
            "work",
            "mode: Plan, size: 2, autoscaling: {maximum: 10}, deletionPolicy: Delete",
            "memoryGiB: 24");
    awaitReason(pool, "ChangesPending");
    Rights.assertEnough(traffic, start, "oci", "plan");

    awaitReady(pool.edit("spec: {mode: Apply}"));
    awaitReady(pool.edit("spec: {labels: {tier: web}}"));
    pool.delete();
    awaitGone(pool);

    Rights.assertEnough(traffic, start, "oci", "cluster", "node-pools");
  }
}
