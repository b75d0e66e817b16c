package io.coraloperator.cluster;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.engine.Bursts;
import io.coraloperator.engine.Catalog;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Controls;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Problem;
import io.coraloperator.engine.Reason;
import java.util.ArrayList;
import java.util.List;

/** Every add-on, or every pool, and the clusters that they name. */
public final class Parts<R extends ClusterPart> {
  private final Fleet fleet;
  private final Clusters clusters;
  private final Catalog<R> catalog;

  Parts(Fleet fleet, Clusters clusters, Catalog<R> catalog) {
    this.fleet = fleet;
    this.clusters = clusters;
    this.catalog = catalog;
  }

  static List<String> keys(ClusterPart part) {
    List<String> keys = new ArrayList<>(Keys.of(part));
    keys.add(part.clusterName());
    keys.add(part.clusterName() + " " + part.claimed());
    // Nothing looks this key up, but only a change of keys lets a status write wake anyone.
    keys.add(part.clusterName() + " has " + part.outcome());
    return keys;
  }

  /** The part's cluster, with the same account, boundary and access. It need not be Ready. */
  Once<ClusterHandle> cluster(R part, Pass pass) {
    return new Once<>(
        () ->
            clusters.open(
                fleet
                    .cluster(part, pass)
                    .orElseThrow(
                        () ->
                            new Problem(
                                Reason.CLUSTER_REF_NOT_FOUND,
                                "CoralCluster %s does not exist. Create it, or correct spec.clusterRef."
                                    .formatted(part.clusterName()))),
                pass));
  }

  /** The claim spans every CoralCluster that stands for the same real cluster. */
  Claim claim(R part, Job<R> job, Once<ClusterHandle> cluster, Pass pass) {
    return new Claim(
        part,
        new Rivals<>(
            part,
            job,
            cluster,
            fleet,
            catalog,
            same -> catalog.find(pass, same.qualifiedName() + " " + part.claimed()),
            pass),
        pass);
  }

  Bursts bursts(R part, Pass pass) {
    return clusters.bursts(part, pass);
  }

  Controls controls(R part) {
    return fleet.controls(part);
  }

  /** Whether this operator runs the part: it follows its cluster's shard. */
  boolean inShard(R part, Pass pass) {
    return fleet.cluster(part, pass).map(cluster -> fleet.inShard(cluster, pass)).orElse(true);
  }
}
