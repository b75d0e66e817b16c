package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.operator.Controls;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.operator.watch.ResourceCache;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.ArrayList;
import java.util.List;

/** Every add-on, or every pool, and the clusters that they name. */
public final class Parts<R extends ClusterPart> {
  private final Fleet fleet;
  private final Clusters clusters;
  private final ResourceCache<R> cache;

  Parts(Fleet fleet, Clusters clusters, ResourceCache<R> cache) {
    this.fleet = fleet;
    this.clusters = clusters;
    this.cache = cache;
  }

  static List<String> keys(ClusterPart part) {
    List<String> keys = new ArrayList<>(CacheKeys.of(part));
    keys.add(part.clusterName());
    keys.add(part.clusterName() + " " + part.claimed());
    // Nothing looks this key up, but only a change of keys lets a status write wake anyone.
    keys.add(part.clusterName() + " has " + part.outcome());
    return keys;
  }

  /** The part's cluster, with the same account, boundary and access. It need not be Ready. */
  Lazy<ClusterConnection> cluster(R part, ReconcileContext context) {
    return new Lazy<>(
        () ->
            clusters.open(
                fleet
                    .cluster(part, context)
                    .orElseThrow(
                        () ->
                            new Problem(
                                Reason.CLUSTER_REF_NOT_FOUND,
                                "CoralCluster %s does not exist. Create it, or correct spec.clusterRef."
                                    .formatted(part.clusterName()))),
                context));
  }

  /** The claim spans every CoralCluster that stands for the same real cluster. */
  Claim claim(
      R part, ClaimRules<R> rules, Lazy<ClusterConnection> cluster, ReconcileContext context) {
    return new Claim(
        part,
        new ClaimantLookup<>(
            part,
            rules,
            cluster,
            fleet,
            cache,
            same -> cache.find(context, same.qualifiedName() + " " + part.claimed()),
            context),
        context);
  }

  Bursts bursts(R part, ReconcileContext context) {
    return clusters.bursts(part, context);
  }

  Controls controls(R part) {
    return fleet.controls(part);
  }

  /** Whether this operator runs the part: it follows its cluster's shard. */
  boolean inShard(R part, ReconcileContext context) {
    return fleet
        .cluster(part, context)
        .map(cluster -> fleet.inShard(cluster, context))
        .orElse(true);
  }
}
