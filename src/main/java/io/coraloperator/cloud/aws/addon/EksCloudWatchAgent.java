package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;

/** The CloudWatch agent's rights and values on EKS. */
record EksCloudWatchAgent(ClusterId.Eks id, InstalledService service) implements EksService {
  @Override
  public void values(JsonBuilder values) {
    values.set("clusterName", id.name());
    // It reads the instance's metadata, which by default answers no pod on another network.
    if (service.takesNewDefault(live -> live.path("hostNetwork").asBoolean())) {
      values.set("hostNetwork", true);
    }
  }

  /**
   * Of AWS's CloudWatchAgentServerPolicy, what metrics need, on this cluster's log groups alone.
   */
  @Override
  public PolicyDocument rights() {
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
