package io.coraloperator.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.http.Json;
import java.util.Locale;
import org.apache.commons.codec.digest.DigestUtils;
import software.amazon.awssdk.services.iam.model.Tag;

/**
 * What Zoorik's Terraform module makes for a cluster, written out apart from the operator's code.
 */
public record VendorModule(EksCluster cluster) {
  static final String AGENT = "zoorik-agent";

  private static final String REMOVAL =
      """
      {"Sid": "DescribeGroupsAndInstances", "Effect": "Allow", "Resource": "*", "Action": [
        "autoscaling:DescribeAutoScalingInstances", "autoscaling:DescribeAutoScalingGroups",
        "ec2:DescribeInstances"]},
      {"Sid": "ConfirmOwnGrant", "Effect": "Allow", "Action": "iam:SimulatePrincipalPolicy",
       "Resource": "<role>"},
      {"Sid": "TerminateInThisClustersGroups", "Effect": "Allow", <groups>,
       "Action": "autoscaling:TerminateInstanceInAutoScalingGroup", "Condition": {<owned>}},
      {"Sid": "TerminateInThisClustersNodeGroups", "Effect": "Allow", <groups>,
       "Action": "autoscaling:TerminateInstanceInAutoScalingGroup", "Condition": {<named>}}
      """;
  private static final String LOWERING =
      """
      ,{"Sid": "LowerMinimumInThisClustersGroups", "Effect": "Allow", <groups>,
       "Action": "autoscaling:UpdateAutoScalingGroup", "Condition": {<owned>, <minimum>}},
      {"Sid": "LowerMinimumInThisClustersNodeGroups", "Effect": "Allow", <groups>,
       "Action": "autoscaling:UpdateAutoScalingGroup", "Condition": {<named>, <minimum>}},
      {"Sid": "RecordMinimumOnThisClustersGroups", "Effect": "Allow", <groups>,
       "Action": "autoscaling:CreateOrUpdateTags", "Condition": {<owned>, <tags>}},
      {"Sid": "RecordMinimumOnThisClustersNodeGroupsByName", "Effect": "Allow", <groups>,
       "Action": "autoscaling:CreateOrUpdateTags", "Condition": {<named>, <tags>}},
      {"Sid": "LowerMinimumOfThisClustersManagedNodeGroups", "Effect": "Allow", <managed>,
       "Action": ["eks:DescribeNodegroup", "eks:UpdateNodegroupConfig"]},
      {"Sid": "RecordMinimumOnThisClustersManagedNodeGroups", "Effect": "Allow", <managed>,
       "Action": "eks:TagResource", "Condition": {<tags>}}
      """;

  static String hash(String text) {
    return DigestUtils.sha256Hex(text).substring(0, 8);
  }

  static Tag tag(String key, String value) {
    return Tag.builder().key(key).value(value).build();
  }

  public String policyName() {
    return "ZoorikNodeRemoval-"
        + cluster.name()
        + "-"
        + hash(cluster.arn().toLowerCase(Locale.ROOT));
  }

  public JsonNode policy(String roleName, boolean lowering) {
    return document(
        (REMOVAL + (lowering ? LOWERING : ""))
            .replace("<role>", cluster.account().iamArn("role/" + roleName))
            .replace(
                "<groups>",
                "\"Resource\": \"arn:<p>:autoscaling:<region>:<account>:autoScalingGroup:*:autoScalingGroupName/*\"")
            .replace(
                "<managed>",
                "\"Resource\": \"arn:<p>:eks:<region>:<account>:nodegroup/<name>/*/*\"")
            .replace(
                "<owned>",
                "\"StringEquals\": {\"autoscaling:ResourceTag/kubernetes.io/cluster/<name>\": \"owned\"}")
            .replace(
                "<named>",
                "\"StringEquals\": {\"autoscaling:ResourceTag/eks:cluster-name\": \"<name>\"}")
            .replace(
                "<minimum>",
                """
            "Null": {"autoscaling:MinSize": "false", "autoscaling:MaxSize": "true",
              "autoscaling:LaunchConfigurationName": "true", "autoscaling:ImageId": "true",
              "autoscaling:LaunchTemplateVersionSpecified": "true",
              "autoscaling:VPCZoneIdentifiers": "true", "autoscaling:InstanceTypes": "true",
              "autoscaling:TargetCapacityTypes": "true", "autoscaling:CapacityReservationIds": "true",
              "autoscaling:CapacityReservationResourceGroupArns": "true"}
            """)
            .replace(
                "<tags>",
                """
            "Null": {"aws:TagKeys": "false"}, "ForAllValues:StringEquals": {
              "aws:TagKeys": ["coral.zoorik.com/original-min", "coral.zoorik.com/lowered-min"]}
            """));
  }

  public JsonNode podIdentityTrust() {
    return document(
        """
        {"Effect": "Allow", "Principal": {"Service": "pods.eks.amazonaws.com"},
         "Action": ["sts:AssumeRole", "sts:TagSession"],
         "Condition": {"StringEquals": {
           "aws:SourceAccount": "<account>",
           "aws:RequestTag/eks-cluster-arn": "arn:<p>:eks:<region>:<account>:cluster/<name>",
           "aws:RequestTag/kubernetes-namespace": "zoorik-agent",
           "aws:RequestTag/kubernetes-service-account": "zoorik-agent"}}}
        """);
  }

  JsonNode irsaTrust() {
    return document(
        """
        {"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity",
         "Principal": {"Federated": "arn:<p>:iam::<account>:oidc-provider/<issuer>"},
         "Condition": {"StringEquals": {
           "<issuer>:sub": "system:serviceaccount:zoorik-agent:zoorik-agent",
           "<issuer>:aud": "sts.amazonaws.com"}}}
        """);
  }

  /** As {@code terraform apply} does, on a cluster that has what the module expects. */
  public void apply(String roleName, boolean irsa, boolean lowering) {
    var iam = cluster.account().iam();
    iam.createRole(
        r ->
            r.roleName(roleName)
                .assumeRolePolicyDocument((irsa ? irsaTrust() : podIdentityTrust()).toString())
                .tags(tag("zoorik-cluster", cluster.arn())));
    iam.putRolePolicy(
        r ->
            r.roleName(roleName)
                .policyName(policyName())
                .policyDocument(policy(roleName, lowering).toString()));
    cluster.account().lags().waitOut();
    if (irsa) {
      cluster.addOidcProvider();
    } else {
      cluster
          .eks()
          .createAddon(r -> r.clusterName(cluster.name()).addonName("eks-pod-identity-agent"));
      associate(AGENT, roleName);
      cluster.account().lags().waitOut();
    }
  }

  void associate(String namespace, String roleName) {
    cluster
        .eks()
        .createPodIdentityAssociation(
            r ->
                r.clusterName(cluster.name())
                    .namespace(namespace)
                    .serviceAccount(AGENT)
                    .roleArn(cluster.account().iamArn("role/" + roleName)));
  }

  private JsonNode document(String statements) {
    return Json.parse(
        "{\"Version\": \"2012-10-17\", \"Statement\": [%s]}"
            .formatted(statements)
            .replace("<p>", cluster.account().partition())
            .replace("<region>", cluster.region())
            .replace("<account>", cluster.account().id())
            .replace("<name>", cluster.name())
            .replace("<issuer>", cluster.issuer().replace("https://", "")));
  }
}
