package io.coraloperator.operator.status;

import io.coraloperator.api.Reported;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.plan.Verdict;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The series that name a resource, so that an alert can: its state with the reason, and its agent's
 * version.
 */
final class ResourceSeries {
  private record Series(String metric, Tags tags) {}

  private record Shown(String uid, List<Series> series, List<Gauge> gauges) {}

  private final MeterRegistry registry;

  /** By kind and name, which a resource shares with the one that replaces it. */
  private final Map<Tags, Shown> shown = new HashMap<>();

  ResourceSeries(MeterRegistry registry) {
    this.registry = registry;
  }

  synchronized void show(Reported resource, Verdict verdict) {
    Tags name = Tags.of("kind", resource.getKind(), "resource", resource.qualifiedName());
    List<Series> series = new ArrayList<>();
    series.add(
        new Series(
            "coral.resource.state",
            name.and(
                "state",
                verdict.state().name().toLowerCase(Locale.ROOT),
                "reason",
                verdict.reason().toString())));
    if (resource.getStatus() instanceof ClusterStatus status && status.agentVersion() != null) {
      series.add(
          new Series(
              "coral.agent.version",
              Tags.of("resource", resource.qualifiedName(), "version", status.agentVersion())));
    }
    String uid = resource.getMetadata().getUid();
    Shown last = shown.get(name);
    if (last != null && last.series().equals(series) && last.uid().equals(uid)) {
      return;
    }
    if (last != null) {
      last.gauges().forEach(registry::remove);
    }
    shown.put(
        name,
        new Shown(
            uid,
            series,
            series.stream()
                .map(
                    each ->
                        Gauge.builder(each.metric(), () -> 1).tags(each.tags()).register(registry))
                .toList()));
  }

  synchronized void forget(String uid) {
    shown.values().stream()
        .filter(each -> each.uid().equals(uid))
        .flatMap(each -> each.gauges().stream())
        .forEach(registry::remove);
    shown.values().removeIf(each -> each.uid().equals(uid));
  }
}
