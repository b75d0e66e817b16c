package io.coraloperator.cloud.aws.agent;

import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.iam.Grant;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.coraloperator.support.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The agent's rights on EKS, statement for statement as Zoorik's Terraform module grants them. */
record EksPolicy(ClusterId.Eks cluster) {
  private static final String UPDATE_GROUP = "autoscaling:UpdateAutoScalingGroup";
  private static final String TAG_GROUP = "autoscaling:CreateOrUpdateTags";
  private static final String DESCRIBE_NODE_GROUP = "eks:DescribeNodegroup";
  private static final String UPDATE_NODE_GROUP = "eks:UpdateNodegroupConfig";
  private static final String TAG_NODE_GROUP = "eks:TagResource";

  private static final String DESCRIBE_VOLUMES = "ec2:DescribeVolumes";

  /** The vendor says that it reads spot quotas and placement scores, but not by which actions. */
  private static final Pattern SPOT_READ =
      Pattern.compile("(?i)ec2:(Describe|Get)Spot[a-z]+|servicequotas:(Get|List)[a-z]+");

  /** What an update of a group must leave out, so that it can set little but the minimum. */
  private static final List<String> OTHER_SETTINGS =
      List.of(
          "MaxSize",
          "LaunchConfigurationName",
          "LaunchTemplateVersionSpecified",
          "VPCZoneIdentifiers",
          "InstanceTypes",
          "ImageId",
          "TargetCapacityTypes",
          "CapacityReservationIds",
          "CapacityReservationResourceGroupArns");

  /** Whether the grant lets the agent lower a minimum. */
  static boolean lowers(Grant grant) {
    return grant.allows(UPDATE_GROUP) || grant.allows(UPDATE_NODE_GROUP);
  }

  /** The same, or one of the rights that serve only that. */
  static boolean servesLowering(Grant grant) {
    return lowers(grant)
        || Stream.of(TAG_GROUP, TAG_NODE_GROUP, DESCRIBE_NODE_GROUP).anyMatch(grant::allows);
  }

  String name() {
    return "ZoorikNodeRemoval-%s-%s"
        .formatted(
            cluster.name(), Text.fingerprint(cluster.toString().toLowerCase(Locale.ROOT), 8));
  }

  static boolean describesVolumes(Grant grant) {
    return grant.action().equalsIgnoreCase(DESCRIBE_VOLUMES);
  }

  /**
   * The rights that newer builds of zoorikctl add. {@code volumes} is as declared; all else stays
   * as the role has it.
   */
  static PolicyDocument newerRights(PolicyDocument live, Optional<Boolean> volumes) {
    PolicyDocument spot = live.without(grant -> !SPOT_READ.matcher(grant.action()).matches());
    PolicyDocument onlySpot =
        new PolicyDocument(
            spot.statements().stream()
                .filter(
                    statement ->
                        PolicyDocument.of(statement).grants().stream()
                            .allMatch(grant -> SPOT_READ.matcher(grant.action()).matches()))
                .toList());
    return volumes.orElseGet(
            () ->
                live.grants().stream()
                    .anyMatch(grant -> grant.effect().equals("Allow") && describesVolumes(grant)))
        ? onlySpot.plus(
            PolicyDocument.of(Statement.allow(DESCRIBE_VOLUMES).on("*").named("DescribeVolumes")))
        : onlySpot;
  }

  PolicyDocument document(String roleArn, boolean lowering) {
    Statement terminate = Statement.allow("autoscaling:TerminateInstanceInAutoScalingGroup");
    PolicyDocument removal =
        PolicyDocument.of(
            Statement.allow(
                    "autoscaling:DescribeAutoScalingInstances",
                    "autoscaling:DescribeAutoScalingGroups",
                    "ec2:DescribeInstances")
                .on("*")
                .named("DescribeGroupsAndInstances"),
            Statement.allow("iam:SimulatePrincipalPolicy").on(roleArn).named("ConfirmOwnGrant"),
            onOwnedGroups(terminate).named("TerminateInThisClustersGroups"),
            onNamedGroups(terminate).named("TerminateInThisClustersNodeGroups"));
    return lowering ? removal.plus(lowering()) : removal;
  }

  private PolicyDocument lowering() {
    Statement lower = Statement.allow(UPDATE_GROUP).when("Null", "autoscaling:MinSize", "false");
    for (String setting : OTHER_SETTINGS) {
      lower = lower.when("Null", "autoscaling:" + setting, "true");
    }
    String nodeGroups = arn("eks", "nodegroup/" + cluster.name() + "/*/*");
    return PolicyDocument.of(
        onOwnedGroups(lower).named("LowerMinimumInThisClustersGroups"),
        onNamedGroups(lower).named("LowerMinimumInThisClustersNodeGroups"),
        onOwnedGroups(minimumTagsOnly(TAG_GROUP)).named("RecordMinimumOnThisClustersGroups"),
        onNamedGroups(minimumTagsOnly(TAG_GROUP))
            .named("RecordMinimumOnThisClustersNodeGroupsByName"),
        Statement.allow(DESCRIBE_NODE_GROUP, UPDATE_NODE_GROUP)
            .on(nodeGroups)
            .named("LowerMinimumOfThisClustersManagedNodeGroups"),
        minimumTagsOnly(TAG_NODE_GROUP)
            .on(nodeGroups)
            .named("RecordMinimumOnThisClustersManagedNodeGroups"));
  }

  private static Statement minimumTagsOnly(String action) {
    return Statement.allow(action)
        .when(
            "ForAllValues:StringEquals",
            "aws:TagKeys",
            EksCluster.MINIMUM_TAGS.original(),
            EksCluster.MINIMUM_TAGS.lowered())
        .when("Null", "aws:TagKeys", "false");
  }

  private Statement onOwnedGroups(Statement statement) {
    return onGroupsTagged(statement, "kubernetes.io/cluster/" + cluster.name(), "owned");
  }

  private Statement onNamedGroups(Statement statement) {
    return onGroupsTagged(statement, "eks:cluster-name", cluster.name());
  }

  private Statement onGroupsTagged(Statement statement, String key, String value) {
    return statement
        .on(arn("autoscaling", "autoScalingGroup:*:autoScalingGroupName/*"))
        .when("StringEquals", "autoscaling:ResourceTag/" + key, value);
  }

  private String arn(String service, String resource) {
    return String.join(
        ":", "arn", cluster.partition(), service, cluster.region(), cluster.account(), resource);
  }
}
