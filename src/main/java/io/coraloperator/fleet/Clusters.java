package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Managed;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.cloud.aws.Aws;
import io.coraloperator.cloud.azure.AzureAccounts;
import io.coraloperator.cloud.oci.OciAccounts;
import io.coraloperator.kube.Targets;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.operator.removal.RemovalLog;
import io.coraloperator.plan.Lazy;
import jakarta.inject.Singleton;
import java.util.List;

/** Opens a CoralCluster for a reconcile. */
@Singleton
public final class Clusters {
  private final Fleet fleet;
  private final Targets targets;
  private final RemovalLog removals;
  private final Aws aws;
  private final AzureAccounts azure;
  private final OciAccounts oci;

  Clusters(
      Fleet fleet,
      Targets targets,
      Aws aws,
      AzureAccounts azure,
      OciAccounts oci,
      RemovalLog removals) {
    this.removals = removals;
    this.oci = oci;
    this.aws = aws;
    this.azure = azure;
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

  public Bursts bursts(Managed resource, ReconcileContext context) {
    return new OtherRemovals(resource, fleet, removals, context);
  }

  public ClusterConnection open(CoralCluster cluster, ReconcileContext context) {
    return new ClusterConnection(
        cluster,
        context,
        targets,
        () -> fleet.proxy(cluster, context),
        cluster.getSpec().clusterId().map(id -> new Lazy<>(() -> inCloud(cluster, id, context))));
  }

  private CloudCluster inCloud(CoralCluster cluster, ClusterId id, ReconcileContext context) {
    CoralAccount account = fleet.account(cluster, id, context);
    return switch (id) {
      case ClusterId.Eks eks -> aws.open(account, eks, context);
      case ClusterId.Aks aks -> azure.open(account, aks, context);
      case ClusterId.Oke oke ->
          oci.open(account, oke, cluster.lastStatus().compartmentId(), context);
    };
  }
}
