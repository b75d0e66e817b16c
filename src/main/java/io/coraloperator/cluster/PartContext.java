package io.coraloperator.cluster;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.engine.Bursts;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Pass;

/** What an add-on or pool has of its cluster, for one pass. */
public final class PartContext<R extends ClusterPart> {
  private final R part;
  private final Parts<R> parts;
  private final Pass pass;
  private final Once<ClusterHandle> cluster;

  PartContext(R part, Parts<R> parts, Pass pass) {
    this.part = part;
    this.parts = parts;
    this.pass = pass;
    this.cluster = parts.cluster(part, pass);
  }

  /** Throws a problem while the CoralCluster does not exist. */
  public ClusterHandle cluster() {
    return cluster.get();
  }

  public Claim claim(Job<R> job) {
    return parts.claim(part, job, cluster, pass);
  }

  public Bursts bursts() {
    return parts.bursts(part, pass);
  }
}
