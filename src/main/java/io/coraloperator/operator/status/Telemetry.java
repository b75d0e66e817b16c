package io.coraloperator.operator.status;

import io.coraloperator.api.Reported;
import io.coraloperator.plan.ResourceState;
import io.coraloperator.plan.Verdict;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The operator's own Prometheus metrics. */
@Singleton
public final class Telemetry {
  private record Standing(String kind, ResourceState state) {}

  private final MeterRegistry registry;
  private final ResourceSeries series;
  private final Map<String, Standing> resources = new ConcurrentHashMap<>();

  /** The kind of each resource whose removal is held, by UID. */
  private final Map<String, String> heldRemovals = new ConcurrentHashMap<>();

  public Telemetry(MeterRegistry registry) {
    this.registry = registry;
    series = new ResourceSeries(registry);
  }

  /** For a kind that changes and removes things. */
  public void register(String kind) {
    registry.counter("coral.drift.repairs", "kind", kind);
    Gauge.builder(
            "coral.removals.held",
            () -> heldRemovals.values().stream().filter(kind::equals).count())
        .tag("kind", kind)
        .register(registry);
    registerStates(kind);
  }

  public void registerStates(String kind) {
    for (ResourceState state : ResourceState.values()) {
      Standing standing = new Standing(kind, state);
      Gauge.builder(
              "coral.resources", () -> resources.values().stream().filter(standing::equals).count())
          .tags("kind", kind, "state", state.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
  }

  /** Every shard counts the same clusters, so queries take the maximum and not the sum. */
  public void registerClustersWithoutShard(Supplier<Number> count) {
    Gauge.builder("coral.clusters.without.shard", count).register(registry);
  }

  public void driftRepair(Reported resource) {
    registry.counter("coral.drift.repairs", "kind", resource.getKind()).increment();
  }

  public void removalHeld(Reported resource, boolean held) {
    heldRemovals.compute(
        resource.getMetadata().getUid(), (_, _) -> held ? resource.getKind() : null);
  }

  public void reconciled(Reported resource, Verdict verdict, Duration took) {
    series.show(resource, verdict);
    resources.put(
        resource.getMetadata().getUid(), new Standing(resource.getKind(), verdict.state()));
    Timer.builder("coral.pass.duration")
        .tag("kind", resource.getKind())
        .serviceLevelObjectives(
            Stream.of(50, 100, 250, 1000, 5000, 30_000)
                .map(Duration::ofMillis)
                .toArray(Duration[]::new))
        .register(registry)
        .record(took);
  }

  public void forget(String uid) {
    series.forget(uid);
    resources.remove(uid);
    heldRemovals.remove(uid);
  }
}
