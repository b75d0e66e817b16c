package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.operator.Controls;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ManagedController;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.gate.RolloutView;
import java.util.Optional;

/**
 * The controller of add-ons or of pools. Each names a CoralCluster, and runs in the same shard as
 * it.
 */
public abstract class PartController<R extends ClusterPart> extends ManagedController<R> {
  private final Parts<R> parts;
  private final Clusters clusters;

  protected PartController(Class<R> kind, Services services, Clusters clusters) {
    super(kind, services);
    this.parts = clusters.parts(kind);
    this.clusters = clusters;
  }

  protected abstract DesiredState desired(R part, PartContext<R> parent, ReconcileContext context);

  @Override
  protected final DesiredState desired(R part, ReconcileContext context) {
    return desired(part, new PartContext<>(part, parts, context), context);
  }

  @Override
  protected final Controls controls(R part) {
    return parts.controls(part);
  }

  @Override
  protected final boolean shardedByLabel() {
    return false;
  }

  @Override
  protected final boolean runs(R part, ReconcileContext context) {
    return parts.inShard(part, context);
  }

  @Override
  protected final Optional<RolloutView> rolloutOf(R resource, ReconcileContext context) {
    return clusters.rolloutOf(resource, context);
  }
}
