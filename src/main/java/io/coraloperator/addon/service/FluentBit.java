package io.coraloperator.addon.service;

import io.coraloperator.api.addon.FluentBitSpec;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fluent Bit, which sends the logs of pods on nodes to CloudWatch Logs. */
record FluentBit(FluentBitSpec spec) implements CoreService {
  static final UpstreamChart UPSTREAM =
      new UpstreamChart(
          UpstreamChart.EKS_CHARTS,
          "aws-for-fluent-bit",
          "0.2.0",
          "kube-system",
          "serviceAccount",
          "annotations",
          DaemonSet.class,
          Set.of("aws-for-fluent-bit"));

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService service, JsonBuilder values) {
    values
        .set("input.extraInputs", JsonBuilder.lines(spec.extraInputs()))
        .set("filter.extraFilters", JsonBuilder.lines(spec.extraFilters()))
        .set("additionalInputs", JsonBuilder.lines(spec.additionalInputs()))
        .set("additionalFilters", JsonBuilder.lines(spec.additionalFilters()))
        .set("additionalOutputs", JsonBuilder.lines(spec.additionalOutputs()))
        .set("service.extraParsers", JsonBuilder.lines(spec.parsers()));
    FluentBitSpec.Input input = spec.input();
    if (input == null) {
      return;
    }
    values
        .set("input.enabled", input.enabled())
        .set("input.tag", input.tag())
        .set("filter.match", input.tag())
        .set("input.path", input.path())
        .set("input.db", input.db())
        .set("input.parser", input.parser())
        .set("input.dockerMode", onOff(input.dockerMode()))
        .set("input.memBufLimit", input.memBufLimit())
        .set("input.skipLongLines", onOff(input.skipLongLines()))
        .set("input.refreshInterval", input.refreshInterval());
    if (input.parser() != null || Boolean.TRUE.equals(input.dockerMode())) {
      // Else the chart renders both ways of parsing.
      values.set("input.multilineParser", "");
    }
  }

  private static @Nullable String onOff(@Nullable Boolean on) {
    return on == null ? null : on ? "On" : "Off";
  }
}
