package io.coraloperator.cluster;

import io.coraloperator.api.ClusterId;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.Managed;
import io.coraloperator.aws.Aws;
import io.coraloperator.azure.AzureAccounts;
import io.coraloperator.engine.Bursts;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.RemovalLog;
import io.coraloperator.oci.OciAccounts;
import io.coraloperator.target.CloudCluster;
import io.coraloperator.target.Targets;
import jakarta.inject.Singleton;
import java.util.List;

/** Opens a CoralCluster for a pass. */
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
  public Claim claim(ClusterHandle handle, Job<CoralCluster> job, Pass pass) {
    var opened = new Once<>(() -> handle);
    opened.set(handle);
    return new Claim(
        handle.resource(),
        new Rivals<>(handle.resource(), job, opened, fleet, fleet.clusters, List::of, pass),
        pass);
  }

  public Bursts bursts(Managed resource, Pass pass) {
    return new OtherRemovals(resource, fleet, removals, pass);
  }

  public ClusterHandle open(CoralCluster cluster, Pass pass) {
    return new ClusterHandle(
        cluster,
        pass,
        targets,
        () -> fleet.proxy(cluster, pass),
        cluster.getSpec().clusterId().map(id -> new Once<>(() -> inCloud(cluster, id, pass))));
  }

  private CloudCluster inCloud(CoralCluster cluster, ClusterId id, Pass pass) {
    CoralAccount account = fleet.account(cluster, id, pass);
    return switch (id) {
      case ClusterId.Eks eks -> aws.open(account, eks, pass);
      case ClusterId.Aks aks -> azure.open(account, aks, pass);
      case ClusterId.Oke oke -> oci.open(account, oke, cluster.lastStatus().compartmentId(), pass);
    };
  }
}
