package io.coraloperator.nodepool;

import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.CoralNodePool;
import io.coraloperator.azure.Scopes;
import io.coraloperator.cluster.Clusters;
import io.coraloperator.cluster.Fleet;
import io.coraloperator.cluster.PartContext;
import io.coraloperator.cluster.PartEngine;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Work;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Runs CoralNodePools. {@link Pool} says what that means, and {@link Sizing} who owns each size.
 */
@Singleton
@ControllerConfiguration(name = "coralnodepool")
public final class NodePoolReconciler extends PartEngine<CoralNodePool> {
  // AKS allows a subscription 60 reads of pools at once, and then one a second. Drift checks take
  // only part of that, which leaves room for edits, for the clusters' own calls and for Coral's
  // agent.
  private static final int AKS_BURST = 10;
  private static final Duration AKS_GAP = Duration.ofMillis(1250);

  private final Fleet fleet;
  private final Map<String, Pace> subscriptions = new ConcurrentHashMap<>();

  NodePoolReconciler(Services services, Clusters clusters, Fleet fleet) {
    super(services, clusters.parts(CoralNodePool.class));
    this.fleet = fleet;
  }

  @Override
  protected Work work(CoralNodePool pool, PartContext<CoralNodePool> context, Pass pass) {
    return new PoolWork(pool, context, named -> hasCoral(named, pass));
  }

  @Override
  protected Duration postponement(CoralNodePool pool) {
    return Optional.ofNullable(pool.lastStatus().live())
        .flatMap(live -> Scopes.subscriptionOf(live.id()))
        .map(
            subscription ->
                subscriptions.computeIfAbsent(subscription, _ -> new Pace(AKS_BURST, AKS_GAP)))
        .map(pace -> pace.untilTurnOf(pool.qualifiedName(), Instant.now()))
        .orElse(Duration.ZERO);
  }

  /**
   * Coral may be declared by another CoralCluster of the same cluster, or not yet be disconnected.
   */
  private boolean hasCoral(CoralCluster named, Pass pass) {
    return Stream.concat(Stream.of(named), fleet.sameCluster(named, pass).stream())
        .anyMatch(
            cluster ->
                cluster.getSpec().agent() != null || cluster.hasFinalizer(CoralCluster.FINALIZER));
  }
}
