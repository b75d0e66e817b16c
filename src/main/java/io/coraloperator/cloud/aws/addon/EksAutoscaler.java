package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.addon.AutoscalerSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.stream.Stream;

/** The cluster autoscaler's rights and values on EKS. */
record EksAutoscaler(ClusterId.Eks id, AutoscalerSpec spec) implements EksService {
  private static final String DISCOVERY_TAG = "k8s.io/cluster-autoscaler/";

  @Override
  public void refuseOtherCloudsFields() {
    if (spec.oke() != null) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.clusterAutoscaler.oke does not apply to an EKS cluster. Remove it, or correct spec.clusterRef.");
    }
  }

  @Override
  public void values(JsonBuilder values) {
    List<String> tags =
        Stream.concat(
                Stream.of(DISCOVERY_TAG + "enabled", DISCOVERY_TAG + id.name()),
                JsonBuilder.tagFilters(spec.discoveryTags()).stream())
            .toList();
    values
        .set("cloudProvider", "aws")
        .set("awsRegion", id.region())
        .set("autoDiscovery.clusterName", id.name())
        .set("autoDiscovery.tags", tags);
  }

  @Override
  public PolicyDocument rights() {
    return PolicyDocument.of(
        Statement.allow(
                "autoscaling:DescribeAutoScalingGroups",
                "autoscaling:DescribeAutoScalingInstances",
                "autoscaling:DescribeLaunchConfigurations",
                "autoscaling:DescribeScalingActivities",
                "autoscaling:DescribeTags",
                "ec2:DescribeImages",
                "ec2:DescribeInstanceTypes",
                "ec2:DescribeLaunchTemplateVersions",
                "ec2:GetInstanceTypesFromInstanceRequirements")
            .on("*"),
        Statement.allow("eks:DescribeNodegroup")
            .on(id.toString().replace(":cluster/", ":nodegroup/") + "/*"),
        Statement.allow(
                "autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup")
            .on(
                "arn:%s:autoscaling:%s:%s:autoScalingGroup:*"
                    .formatted(id.partition(), id.region(), id.account()))
            .when("Null", "aws:ResourceTag/" + DISCOVERY_TAG + id.name(), "false"));
  }
}
