package io.coraloperator.rollout;

import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.plan.Reason;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One rollout's gauges. Every shard reports the same, so queries take the maximum. */
final class RolloutMetrics {
  private final MeterRegistry meters;
  private final List<Meter> registered = new ArrayList<>();
  private volatile CoralRollout latest = new CoralRollout();

  RolloutMetrics(MeterRegistry meters) {
    this.meters = meters;
  }

  void show(CoralRollout rollout) {
    latest = rollout;
    if (registered.isEmpty()) {
      // Prometheus gives the label namespace to the operator's own.
      Tags tags = Tags.of("rollout", rollout.qualifiedName());
      gauge("coral.rollout.halted", tags, () -> Reason.ROLLOUT_HALTED.isThatOf(latest) ? 1 : 0);
      gauge("coral.rollout.members", tags.and("state", "done"), () -> latest.lastStatus().done());
      gauge(
          "coral.rollout.members",
          tags.and("state", "waiting"),
          () -> latest.lastStatus().waiting());
      gauge(
          "coral.rollout.members", tags.and("state", "failed"), () -> latest.lastStatus().failed());
    }
  }

  void clear() {
    registered.forEach(meters::remove);
  }

  private void gauge(String name, Tags tags, Supplier<Number> value) {
    registered.add(Gauge.builder(name, value).tags(tags).register(meters));
  }
}
