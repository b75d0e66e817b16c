package io.coraloperator.addon.service;

import io.coraloperator.api.addon.CloudWatchAgentSpec;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import java.util.Set;

/** The CloudWatch agent, which reports Container Insights metrics. */
record CloudWatchAgent(CloudWatchAgentSpec spec) implements CoreService {
  static final UpstreamChart UPSTREAM =
      new UpstreamChart(
          UpstreamChart.EKS_CHARTS,
          "aws-cloudwatch-metrics",
          "0.0.11",
          "amazon-cloudwatch",
          "serviceAccount",
          "podAnnotations",
          DaemonSet.class,
          Set.of("cloudwatch-agent"));

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService service, JsonBuilder values) {
    values.set("enhancedContainerInsights.enabled", spec.enhancedContainerInsights());
  }
}
