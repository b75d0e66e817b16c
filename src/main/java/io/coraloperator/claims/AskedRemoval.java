package io.coraloperator.claims;

import java.time.Duration;
import java.time.Instant;

/** A removal on a cluster, and when it was asked for. */
public record AskedRemoval(ClusterKey cluster, Instant at) {
  private static final Duration BURST = Duration.ofMinutes(10);

  /** Whether the two are a burst, if they share a namespace or an account. */
  public boolean burstsWith(AskedRemoval other) {
    return !cluster.matches(other.cluster)
        && Duration.between(at, other.at).abs().compareTo(BURST) <= 0;
  }
}
