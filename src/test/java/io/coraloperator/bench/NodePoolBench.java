package io.coraloperator.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.LightClusters;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What settled pools cost, against Azure's published rates and at the default interval. */
class NodePoolBench extends Benchmark {
  private static final int CLUSTERS = 30;
  private static final int POOLS_EACH = 10;
  private static final int POOLS = CLUSTERS * POOLS_EACH;

  /** The restart's round of checks, and the start of the next. */
  private static final Duration WATCHED = Duration.ofSeconds(Long.getLong("watch", 660));

  @Test
  void threeHundredAksPoolsInOneSubscription() throws InterruptedException {
    try (var light = new LightClusters(management().server(), traffic, sandbox.controlPlane())) {
      var tenant = sandbox.azure().newTenant();
      aksMembers(tenant, CLUSTERS, light::add).forEach(this::declarePools);
      await(
          "every pool to be Ready",
          Duration.ofMinutes(10),
          () -> {
            LockSupport.parkNanos(1_000_000_000);
            return ready() == POOLS;
          });

      // A restart is the worst case, since every pool is due at once.
      operator().stop();
      tenant.behaviour().publishedRates = true;
      var mark = traffic.mark();
      operator().start();
      Thread.sleep(WATCHED);
      long passes = Math.round(reconcileTimer("CoralNodePool", "count"));
      var all = traffic.since(mark, call -> call.service().equals("arm"));
      var ofPools =
          all.stream()
              .filter(exchange -> exchange.call().operation().endsWith("agentPools"))
              .toList();
      var firstReads =
          ofPools.stream()
              .collect(
                  Collectors.toMap(
                      exchange -> exchange.call().subject(),
                      Traffic.Exchange::time,
                      (first, _) -> first));
      long throttled = all.stream().filter(exchange -> exchange.status() == 429).count();
      long writes = all.stream().filter(exchange -> exchange.call().write()).count();

      report(
          "%d settled AKS pools, for %d s after a restart".formatted(POOLS, WATCHED.toSeconds()),
          "1 call a reconcile; none throttled",
          "%d passes; %d calls on pools, %d by their clusters; %d throttled; %d writes; all checked in %d s",
          passes,
          ofPools.size(),
          all.size() - ofPools.size(),
          throttled,
          writes,
          Duration.between(
                  Collections.min(firstReads.values()), Collections.max(firstReads.values()))
              .toSeconds());
      assertThat(firstReads).hasSize(POOLS);
      assertThat(throttled + writes).isZero();
      assertThat(ready()).isEqualTo(POOLS);
    }
  }

  private void declarePools(Member cluster) {
    management()
        .apply(
            namespace,
            "{apiVersion: coral-operator.io/v1alpha1, kind: CoralCluster, metadata: {name: %s}, spec: {clusterResourceId: '%s', accountRef: {name: %s}}}"
                .formatted(cluster.name(), cluster.id(), cluster.account()));
    for (int i = 0; i < POOLS_EACH; i++) {
      management()
          .apply(
              namespace,
              "{apiVersion: coral-operator.io/v1alpha1, kind: CoralNodePool, metadata: {name: %1$s-%2$d}, spec: {clusterRef: {name: %1$s}, name: pool%2$d, autoscaling: {minimum: 1, maximum: 5}}}"
                  .formatted(cluster.name(), i));
    }
  }

  private long ready() {
    return management()
        .kubectl("get", "coralnodepools", "--namespace", namespace)
        .lines()
        .filter(line -> line.contains("Reconciled"))
        .count();
  }
}
