package io.coraloperator.nodepool;

import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.cloud.Clouds;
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
import java.util.stream.Stream;

/**
 * The controller of CoralNodePools. {@link Pool} gives their steps, and {@link Sizing} decides who
 * owns each size.
 */
@Singleton
@ControllerConfiguration(name = "coralnodepool")
public final class NodePoolReconciler extends PartController<CoralNodePool> {
  private final Fleet fleet;
  private final Clouds clouds;

  NodePoolReconciler(Services services, Clusters clusters, Fleet fleet, Clouds clouds) {
    super(CoralNodePool.class, services, clusters);
    this.clouds = clouds;
    this.fleet = fleet;
  }

  @Override
  protected DesiredState desired(
      CoralNodePool pool, PartContext<CoralNodePool> parent, ReconcileContext context) {
    return new DesiredPool(pool, parent, named -> hasCoral(named, context), context);
  }

  @Override
  protected Duration postponement(CoralNodePool pool) {
    return clouds.postponement(pool);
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
