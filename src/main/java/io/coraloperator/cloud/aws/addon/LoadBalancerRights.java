package io.coraloperator.cloud.aws.addon;

import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import java.util.List;
import java.util.stream.Stream;

/** The IAM rights that the AWS Load Balancer Controller's own documentation asks for. */
final class LoadBalancerRights {
  private static final String ELB = "elasticloadbalancing";
  private static final String TAG_IN_REQUEST = "aws:RequestTag/elbv2.k8s.aws/cluster";
  private static final String TAG_ON_RESOURCE = "aws:ResourceTag/elbv2.k8s.aws/cluster";

  private LoadBalancerRights() {}

  public static PolicyDocument in(String partition) {
    return new PolicyDocument(
        Stream.of(reading(), protection(), securityGroups(partition), loadBalancers(partition))
            .flatMap(List::stream)
            .toList());
  }

  private static List<Statement> reading() {
    return List.of(
        allow(
            "ec2",
            "DescribeAccountAttributes DescribeAddresses DescribeAvailabilityZones DescribeCoipPools DescribeInstances DescribeInternetGateways DescribeIpamPools DescribeNetworkInterfaces DescribeRouteTables DescribeSecurityGroups DescribeSubnets DescribeTags DescribeVpcPeeringConnections DescribeVpcs GetCoipPoolUsage GetSecurityGroupsForVpc"),
        allow(
            ELB,
            "DescribeCapacityReservation DescribeListenerAttributes DescribeListenerCertificates DescribeListeners DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeRules DescribeSSLPolicies DescribeTags DescribeTargetGroupAttributes DescribeTargetGroups DescribeTargetHealth DescribeTrustStores"),
        allow("acm", "DescribeCertificate ListCertificates"),
        allow("iam", "GetServerCertificate ListServerCertificates"),
        allow("cognito-idp", "DescribeUserPoolClient"));
  }

  private static List<Statement> protection() {
    String webAcls = "AssociateWebACL DisassociateWebACL GetWebACL GetWebACLForResource";
    return List.of(
        allow("waf-regional", webAcls),
        allow("wafv2", webAcls),
        allow(
            "shield", "CreateProtection DeleteProtection DescribeProtection GetSubscriptionState"));
  }

  private static List<Statement> securityGroups(String partition) {
    String groups = "arn:%s:ec2:*:*:security-group/*".formatted(partition);
    return List.of(
        allow(
            "ec2", "AuthorizeSecurityGroupIngress CreateSecurityGroup RevokeSecurityGroupIngress"),
        taggedAsItsOwn(allow("ec2", "CreateTags").on(groups))
            .when("StringEquals", "ec2:CreateAction", "CreateSecurityGroup"),
        retagging(allow("ec2", "CreateTags DeleteTags").on(groups)),
        onItsOwn(allow("ec2", "DeleteSecurityGroup")));
  }

  private static List<Statement> loadBalancers(String partition) {
    String[] balancersAndGroups =
        arns(partition, "loadbalancer/app/*/*", "loadbalancer/net/*/*", "targetgroup/*/*");
    return List.of(
        allow("iam", "CreateServiceLinkedRole")
            .when("StringEquals", "iam:AWSServiceName", ELB + ".amazonaws.com"),
        taggedAsItsOwn(allow(ELB, "CreateLoadBalancer CreateTargetGroup")),
        taggedAsItsOwn(allow(ELB, "AddTags").on(balancersAndGroups))
            .when("StringEquals", ELB + ":CreateAction", "CreateLoadBalancer", "CreateTargetGroup"),
        retagging(allow(ELB, "AddTags RemoveTags").on(balancersAndGroups)),
        onItsOwn(
            allow(
                ELB,
                "DeleteLoadBalancer DeleteTargetGroup ModifyCapacityReservation ModifyIpPools ModifyListenerAttributes ModifyLoadBalancerAttributes ModifyTargetGroup ModifyTargetGroupAttributes SetIpAddressType SetSecurityGroups SetSubnets")),
        allow(ELB, "DeregisterTargets RegisterTargets").on(arns(partition, "targetgroup/*/*")),
        allow(
            ELB,
            "AddListenerCertificates CreateListener CreateRule DeleteListener DeleteRule ModifyListener ModifyRule RemoveListenerCertificates SetRulePriorities SetWebAcl"),
        allow(ELB, "AddTags RemoveTags")
            .on(
                arns(
                    partition,
                    "listener/app/*/*/*",
                    "listener/net/*/*/*",
                    "listener-rule/app/*/*/*",
                    "listener-rule/net/*/*/*")));
  }

  private static Statement allow(String service, String actions) {
    return Statement.allow(
            Stream.of(actions.split(" ", -1))
                .map(action -> service + ":" + action)
                .toArray(String[]::new))
        .on("*");
  }

  private static Statement taggedAsItsOwn(Statement statement) {
    return statement.when("Null", TAG_IN_REQUEST, "false");
  }

  private static Statement onItsOwn(Statement statement) {
    return statement.when("Null", TAG_ON_RESOURCE, "false");
  }

  /** Any tag of what the controller made, but the one that says so. */
  private static Statement retagging(Statement statement) {
    return onItsOwn(statement).when("Null", TAG_IN_REQUEST, "true");
  }

  private static String[] arns(String partition, String... resources) {
    return Stream.of(resources)
        .map(resource -> "arn:%s:%s:*:*:%s".formatted(partition, ELB, resource))
        .toArray(String[]::new);
  }
}
