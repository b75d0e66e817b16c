package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Managed;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.Clouds;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.cloud.RegistryLogins;
import io.coraloperator.kube.Targets;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.gate.RolloutView;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.operator.removal.RemovalLog;
import io.coraloperator.plan.Lazy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** Connects a reconcile to the cloud and API server that a CoralCluster names. */
@Singleton
public final class Clusters {
  private final Fleet fleet;
  private final Targets targets;
  private final RemovalLog removals;
  private final Clouds clouds;
  private final RegistryLogins registries;
  private final Rollouts rollouts;

  Clusters(
      Fleet fleet,
      Targets targets,
      Clouds clouds,
      RegistryLogins registries,
      RemovalLog removals,
      Rollouts rollouts) {
    this.registries = registries;
    this.rollouts = rollouts;
    this.removals = removals;
    this.clouds = clouds;
    this.fleet = fleet;
    this.targets = targets;
  }

  /** Starts to keep a kind of part. Call it once, as its reconciler is built. */
  public <R extends ClusterPart> Parts<R> parts(Class<R> kind) {
    return new Parts<>(fleet, this, fleet.keep(kind));
  }

  /** A CoralCluster's claim on its agent. */
  public Claim claim(
      ClusterConnection handle, ClaimRules<CoralCluster> job, ReconcileContext context) {
    var opened = new Lazy<>(() -> handle);
    opened.set(handle);
    return new Claim(
        handle.resource(),
        new ClaimantLookup<>(
            handle.resource(), job, opened, fleet, fleet.clusters, List::of, context),
        context);
  }

  public Optional<RolloutView> rolloutOf(Managed resource, ReconcileContext context) {
    return rollouts.viewOf(resource, context);
  }

  public Bursts bursts(Managed resource, ReconcileContext context) {
    return new OtherRemovals(resource, fleet, removals, context);
  }

  public ClusterConnection open(CoralCluster cluster, ReconcileContext context) {
    return new ClusterConnection(
        cluster,
        context,
        targets,
        () -> fleet.proxy(cluster, context),
        chart ->
            fleet
                .admitting(cluster, context)
                .flatMap(account -> registries.find(account, chart, context)),
        clouds.of(cluster),
        cloud -> {
          ClusterId id = cluster.getSpec().clusterId().orElseThrow();
          return cloud.open(fleet.account(cluster, id, context), id, cluster.lastStatus(), context);
        });
  }
}
