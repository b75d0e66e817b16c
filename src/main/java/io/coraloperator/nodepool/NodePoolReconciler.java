package io.coraloperator.nodepool;

import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.fleet.Clusters;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.fleet.PartContext;
import io.coraloperator.fleet.PartController;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Runs CoralNodePools. {@link Pool} says what that means, and {@link Sizing} who owns each size.
 */
@Singleton
@ControllerConfiguration(name = "coralnodepool")
public final class NodePoolReconciler extends PartController<CoralNodePool> {
  // AKS allows a subscription 60 reads of pools at once, and then one a second. Drift checks take
  // only part of that, which leaves room for edits, for the clusters' own calls and for Coral's
  // agent.
  private static final int AKS_BURST = 10;
  private static final Duration AKS_GAP = Duration.ofMillis(1250);

  private final Fleet fleet;
  private final InstantSource clock;
  private final Map<String, Pace> subscriptions = new ConcurrentHashMap<>();

  NodePoolReconciler(Services services, Clusters clusters, Fleet fleet) {
    super(CoralNodePool.class, services, clusters);
    this.clock = services.clock();
    this.fleet = fleet;
  }

  @Override
  protected DesiredState desired(
      CoralNodePool pool, PartContext<CoralNodePool> parent, ReconcileContext context) {
    return new DesiredPool(pool, parent, named -> hasCoral(named, context));
  }

  @Override
  protected Duration postponement(CoralNodePool pool) {
    return Optional.ofNullable(pool.lastStatus().live())
        .flatMap(live -> Scopes.subscriptionOf(live.id()))
        .map(
            subscription ->
                subscriptions.computeIfAbsent(subscription, _ -> new Pace(AKS_BURST, AKS_GAP)))
        .map(pace -> pace.untilTurnOf(pool.qualifiedName(), clock.instant()))
        .orElse(Duration.ZERO);
  }

  /**
   * Coral may be declared by another CoralCluster of the same cluster, or not yet be disconnected.
   */
  private boolean hasCoral(CoralCluster named, ReconcileContext context) {
    return Stream.concat(Stream.of(named), fleet.sameCluster(named, context).stream())
        .anyMatch(
            cluster ->
                cluster.getSpec().agent() != null || cluster.hasFinalizer(CoralCluster.FINALIZER));
  }
}
