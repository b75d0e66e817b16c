package io.coraloperator.addon.service;

import io.coraloperator.api.addon.CloudWatchAgentSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.cloud.aws.addon.EksServiceAccess;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import java.util.Set;

/** The CloudWatch agent, which reports Container Insights metrics. */
public record CloudWatchAgent(CloudWatchAgentSpec spec) implements CoreService {
  public static final UpstreamChart UPSTREAM =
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
  public void values(InstalledService installed, JsonBuilder values) {
    values.set("enhancedContainerInsights.enabled", spec.enhancedContainerInsights());
  }

  @Override
  public ServiceAccess cloudSide(InstalledService installed) {
    ClusterId.Eks id = installed.site.eksId();
    return new EksServiceAccess(
        installed, () -> rights(id), values -> values.set("clusterName", id.name()));
  }

  /**
   * Of AWS's CloudWatchAgentServerPolicy, what metrics need, on this cluster's log groups alone.
   */
  private static PolicyDocument rights(ClusterId.Eks id) {
    return PolicyDocument.of(
        Statement.allow(
                "cloudwatch:PutMetricData",
                "ec2:DescribeTags",
                "ec2:DescribeVolumes",
                "logs:DescribeLogGroups")
            .on("*"),
        Statement.allow(
                "logs:CreateLogGroup",
                "logs:CreateLogStream",
                "logs:DescribeLogStreams",
                "logs:PutLogEvents",
                "logs:PutRetentionPolicy")
            .on(
                "arn:%s:logs:%s:%s:log-group:/aws/containerinsights/%s/*"
                    .formatted(id.partition(), id.region(), id.account(), id.name())));
  }
}
