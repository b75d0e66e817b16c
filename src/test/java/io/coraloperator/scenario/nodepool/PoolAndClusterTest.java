package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How a pool depends on its CoralCluster, and shares it with other resources. */
class PoolAndClusterTest extends PoolTest {
  @Test
  void aPoolAppliedFirstWaitsForItsClusterButNotForItToBeReady() {
    openAccount(Rig.Cloud.AKS, leaseTarget());
    ((AksRig) rig).cluster.operatorIsAdmin(false);
    var pool = declare("blue", "size: 1");
    awaitReason(pool, "ClusterRefNotFound");

    cluster = declareCluster("prod");
    cluster.edit("spec: {agent: %s}".formatted(agentSpec("absent")));
    awaitReady(pool);
    awaitCondition(cluster, "Ready", "False");
  }

  @Test
  void aClusterBeingDeletedWaitsForItsPools() {
    open(Rig.Cloud.AKS);
    var doomed = ready(declare("blue", "size: 1, deletionPolicy: Delete"));
    var moved = ready(declare("green", "size: 1, deletionPolicy: Delete"));
    await("the cluster to know of its pools", () -> !cluster.finalizers().isEmpty());
    cluster.delete();
    assertThat(awaitReason(cluster, "WaitingForDependents").getMessage())
        .contains("CoralNodePool blue", "CoralNodePool green");

    delete(doomed);
    assertThat(rig.find("blue")).isEmpty();
    assertThat(cluster.exists()).isTrue();

    var mark = traffic.mark();
    declareCluster("renamed");
    change(moved, "clusterRef: {name: renamed}");
    awaitGone(cluster);
    assertThat(cloudWrites(mark)).isEmpty();
  }

  @Test
  void theOlderOfTwoClaimsHoldsThePoolAndHandsItOn() {
    open(Rig.Cloud.AKS);
    var first = ready(declareAs("first", "name: blue, size: 1, deletionPolicy: Delete"));
    var second = declareAs("second", "name: blue, size: 2");
    assertThat(awaitReason(second, "AlreadyClaimed").getMessage()).contains(namespace + "/first");
    assertThat(seen("blue").size()).isOne();

    var mark = traffic.mark();
    delete(first);
    awaitReady(second);
    assertThat(seen("blue").size()).isEqualTo(2);
    assertThat(cloudWrites(mark)).allMatch(rig::updates);
  }

  @Test
  void aPoolThatIsNowSomebodyElsesIsNotDeleted() {
    open(Rig.Cloud.AKS);
    var pool = ready(declare("blue", "size: 1, deletionPolicy: Delete"));
    rig.addPool("blue", 2, 1, 3);
    delete(pool);
    assertThat(sizes("blue")).containsExactly(2, 1, 3);
  }

  @ParameterizedTest
  @EnumSource
  void aPoolWhoseClusterIsGoneSaysSoAndCanBeDeleted(Rig.Cloud cloud) {
    open(cloud, leaseTarget());
    var pool = ready(declare("blue", "size: 1, deletionPolicy: Delete"));
    rig.deleteCluster();
    recheck(pool, "ClusterNotFound");

    pool.delete();
    await("a first not-found", () -> pool.status().has("notFoundSince"));
    reconcile(pool);
    assertThat(pool.condition("Ready").orElseThrow().getMessage())
        .contains("Asking again in a minute");

    awaitGone(pool);
  }
}
