package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.plan.Lazy;

/** What an add-on or pool has of its cluster, for one reconcile. */
public final class PartContext<R extends ClusterPart> {
  private final R part;
  private final Parts<R> parts;
  private final ReconcileContext context;
  private final Lazy<ClusterConnection> cluster;

  PartContext(R part, Parts<R> parts, ReconcileContext context) {
    this.part = part;
    this.parts = parts;
    this.context = context;
    this.cluster = parts.cluster(part, context);
  }

  /** Throws a problem while the CoralCluster does not exist. */
  public ClusterConnection cluster() {
    return cluster.get();
  }

  public Claim claim(ClaimRules<R> job) {
    return parts.claim(part, job, cluster, context);
  }

  public Bursts bursts() {
    return parts.bursts(part, context);
  }
}
