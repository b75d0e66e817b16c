package io.coraloperator.cloud;

import io.coraloperator.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides, over two reconciles a minute apart, that a cluster is gone. */
public final class ClusterAbsence {
  /** A cloud that lags can say "not found" of a cluster once. */
  private static final Duration CONFIRMED_AFTER = Duration.ofMinutes(1);

  private final ClusterConnection cluster;
  private Optional<Instant> since;

  /** {@code notFoundSince} is what {@link #since()} gave at the last reconcile. */
  public ClusterAbsence(ClusterConnection cluster, @Nullable String notFoundSince) {
    this.cluster = cluster;
    this.since = Optional.ofNullable(notFoundSince).map(Instant::parse);
  }

  /** Whether its own account is told "not found", and its API server does not answer. */
  public boolean suspected() {
    since =
        cluster.missingFromCloud()
            ? since.or(() -> Optional.of(Step.nextSecond(cluster.now())))
            : Optional.empty();
    return since.isPresent() && !cluster.answers();
  }

  /** Stands in for the work inside a cluster that is {@link #suspected} to be gone. */
  public Step confirmation() {
    return Step.waitUntil(
        "confirming that the cluster is gone",
        cluster::now,
        () -> since.orElseThrow().plus(CONFIRMED_AFTER),
        "The cloud does not have this cluster. Asking again in a minute, to be sure.");
  }

  /** What to keep in status. */
  public @Nullable String since() {
    return since.map(Instant::toString).orElse(null);
  }
}
