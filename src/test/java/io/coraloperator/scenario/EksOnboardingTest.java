package io.coraloperator.scenario;

import static io.coraloperator.scenario.VendorModule.tag;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SmallChart
class EksOnboardingTest extends EksSandboxTest {

  @Test
  void aClusterWaitsForItsTokenWithNothingCreated() {
    var mark = traffic.mark();
    var resource = declare("agent: {connectTokenSecretRef: {name: later}}");
    assertThat(awaitStalled(resource).getReason()).isEqualTo("SecretNotFound");
    assertThat(writesSince(mark)).isEmpty();

    tokenSecret("later");
    awaitReady(resource);
  }

  @Test
  void podIdentityGetsTheVendorsRoleBeforeTheChartAndThenCostsNoWrite() {
    aws.lags().association = Duration.ZERO;
    account.edit(
        "spec: {tags: {team: platform, Zoorik-Cluster: other}, aws: {permissionsBoundary: '%s'}}"
            .formatted(aws.iamArn("policy/fence")));
    var start = traffic.mark();

    var resource = connect("");

    assertVendorRole(ROLE, vendor.podIdentityTrust(), true);
    var tags =
        Map.of(
            "team",
            "platform",
            "zoorik-cluster",
            cluster.arn(),
            "zoorik-created-by",
            "coral-operator");
    assertThat(tagsOf(ROLE)).isEqualTo(tags);
    assertThat(associations())
        .singleElement()
        .satisfies(it -> assertThat(it.tags()).isEqualTo(tags));
    assertThat(role(ROLE).permissionsBoundary().permissionsBoundaryArn()).endsWith("policy/fence");
    assertThat(writesSince(start).stream().map(Call::operation))
        .startsWith("CreateRole", "PutRolePolicy", "CreateAddon", "CreatePodIdentityAssociation");
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(target.agentPodHistory()).hasSize(1);
    assertThat(resource.at("/status/roleArn").asText()).isEqualTo(arnOf(ROLE));
    assertSettled(resource);

    disconnect(resource);

    assertThat(roles()).isEmpty();
    assertThat(associations()).isEmpty();
    assertThat(addons()).containsExactly("eks-pod-identity-agent");
  }

  @Test
  void irsaWaitsForTheOidcProviderAndAnnotatesTheServiceAccount() {
    var resource = declare("eks: {identity: IRSA}, agent: {lowerMinimums: false}");

    assertThat(awaitReason(resource, "OidcProviderMissing").getMessage())
        .contains(cluster.oidcProviderArn(), "create-open-id-connect-provider");
    assertThat(target.agentPodHistory()).isEmpty();

    cluster.addOidcProvider();
    awaitReady(resource);

    assertVendorRole(ROLE, vendor.irsaTrust(), false);
    assertThat(Target.environment(target.agentPods().getFirst()))
        .containsEntry("AWS_ROLE_ARN", arnOf(ROLE));
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(associations()).isEmpty();
    assertThat(addons()).isEmpty();
    assertSettled(resource);
  }

  @ParameterizedTest
  @CsvSource({"cn-north-1, aws-cn", "us-gov-west-1, aws-us-gov"})
  void aLongNameInAnotherPartitionOnAutoMode(String region, String partition) {
    String name = "Payments-" + "x".repeat(91);
    host(region, name);
    cluster.enableAutoMode();

    var resource = connect("");

    String shortened = "zoorik-agent-" + name.substring(0, 42) + "-" + VendorModule.hash(name);
    assertVendorRole(shortened, vendor.podIdentityTrust(), true);
    assertThat(resource.at("/status/roleArn").asText()).startsWith("arn:" + partition + ":iam::");
    assertThat(rolesOfAgent()).containsExactly(arnOf(shortened));
    assertThat(addons()).isEmpty();
  }

  @Test
  void autoModeBesideANodeGroupNeedsTheAddonInABuildThatFits() {
    cluster.enableAutoMode();
    cluster
        .eks()
        .createNodegroup(
            r ->
                r.clusterName("prod")
                    .nodegroupName("old")
                    .nodeRole(arnOf("nodes"))
                    .subnets("subnet-a"));

    var resource = connect("");
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));

    cluster
        .eks()
        .updateAddon(
            r ->
                r.clusterName("prod")
                    .addonName("eks-pod-identity-agent")
                    .addonVersion("v1.3.2-eksbuild.2"));
    aws.lags().waitOut();
    reconcile(resource);
    assertThat(awaitReady(resource).getMessage()).contains("Update it to v1.3.4-eksbuild.1");
  }

  @Test
  void aClusterWithoutAccessEntriesIsToldHowToGetThem() {
    cluster.authenticateByConfigMap();

    assertThat(awaitReason(declare(""), "ClusterAccessDenied").getMessage())
        .containsSubsequence(
            "aws-auth", "authenticationMode=API_AND_CONFIG_MAP", "create-access-entry");
  }

  @Test
  void aNameTakenByTheSameClusterInAnotherRegionGetsTheRegion() {
    iam.createRole(
        r ->
            r.roleName("Zoorik-Agent-Prod")
                .assumeRolePolicyDocument(vendor.podIdentityTrust().toString())
                .tags(tag("zoorik-cluster", cluster.arn().replace("eu-west-1", "us-east-1"))));
    var resource = connect("");
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE + "-eu-west-1"));
    assertSettled(resource);

    deleteRole(ROLE);
    resource.editStatus("status: null");
    reconcile(resource);

    assertThat(roles()).containsExactly(ROLE + "-eu-west-1");
  }

  @Test
  void planListsEveryChangeAndWritesNothing() {
    var start = traffic.mark();
    var resource = declare("mode: Plan");

    awaitReason(resource, "ChangesPending");

    assertThat(plan(resource))
        .startsWith(
            "Create IAM role " + ROLE,
            "Create inline policy %s of IAM role %s".formatted(vendor.policyName(), ROLE),
            "Create EKS add-on eks-pod-identity-agent",
            "Create Pod Identity association of zoorik-agent/zoorik-agent on prod");
    assertThat(resource.at("/status/plan/1/fields").toString())
        .contains("eks:UpdateNodegroupConfig");
    assertThat(resource.status().has("roleArn")).isFalse();
    assertThat(writesSince(start)).isEmpty();
  }

  @Test
  void theAssociationWaitsForTheAddOnAndAFailedOneIsNamed() {
    aws.lags().addon = Duration.ofHours(1);
    var resource = declare("");

    awaitCondition(
        resource, "a wait for the add-on", it -> it.getMessage().contains("is CREATING"));
    cluster.setAddonHealth(
        "eks-pod-identity-agent", "CREATE_FAILED", "ConfigurationConflict", "Conflicts found.");

    assertThat(awaitStalled(resource).getMessage()).contains("CREATE_FAILED", "Conflicts found.");
    assertThat(associations()).isEmpty();

    cluster.setAddonHealth(
        "eks-pod-identity-agent", "DEGRADED", "InsufficientNumberOfReplicas", "One node is full.");
    reconcile(resource);

    assertThat(awaitReady(resource).getMessage()).contains("One node is full.");
  }

  @Test
  void aPodThatStartedBeforeItsAssociationTookEffectIsRestartedOnce() {
    aws.lags().association = Duration.ofSeconds(8);

    var resource = connect("");
    reconcile(resource);

    assertThat(target.agentPodHistory())
        .extracting(
            pod -> Target.environment(pod).containsKey("AWS_CONTAINER_CREDENTIALS_FULL_URI"))
        .containsExactly(false, true);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
  }

  @Test
  void aRoleThatEksDoesNotSeeYetIsWaitedFor() {
    aws.lags().freshRole = Duration.ofHours(1);
    var resource = declare("");

    var waiting =
        awaitCondition(
            resource, "a wait for EKS", it -> it.getMessage().contains("Waiting for EKS to see"));
    assertThat(waiting.getReason()).isEqualTo("Progressing");
    aws.lags().freshRole = Duration.ZERO;

    awaitReady(resource);
  }

  @Test
  void aRoleThatEksNeverSeesEndsInItsError() {
    aws.lags().freshRole = Duration.ofHours(1);
    var resource = declare("");
    awaitCondition(
        resource, "a wait for EKS", it -> it.getMessage().contains("Waiting for EKS to see"));

    assertThat(awaitStalled(resource).getMessage())
        .contains("Role provided in the request does not exist");
  }

  @Test
  void aRoleWhoseCreationWasNeverAnsweredIsKnownByItsTags() {
    var start = traffic.mark();
    var crash = traffic.on(calling("CreateRole")).times(1).after(operator()::kill);
    var resource = declare("");
    await("the crash", () -> crash.hits() == 1 && !operator().isRunning());
    assertThat(resource.status().has("roleArn")).isFalse();

    operator().start();
    awaitReady(resource);

    assertThat(roles()).containsExactly(ROLE);
    assertThat(awsWrites(start)).containsOnlyOnce("CreateRole");
  }

  @Test
  void anAssociationWhoseIdWasLostIsFoundBehindOthers() {
    createRole("shared", vendor.podIdentityTrust());
    List.of("a", "b", "c").forEach(other -> vendor.associate(other, "shared"));
    var start = traffic.mark();
    var crash =
        traffic.on(calling("CreatePodIdentityAssociation")).times(1).after(operator()::kill);
    var resource = declare("");
    await("the crash", () -> crash.hits() == 1 && !operator().isRunning());

    operator().start();
    awaitReady(resource);

    assertThat(awsWrites(start)).containsOnlyOnce("CreatePodIdentityAssociation");
    disconnect(resource);
    assertThat(
            cluster
                .eks()
                .listPodIdentityAssociationsPaginator(r -> r.clusterName("prod"))
                .associations())
        .extracting(it -> it.namespace())
        .containsExactly("a", "b", "c");
  }

  @Test
  void lostRepliesLeaveOneOfEverything() {
    var faults =
        Stream.of(
                "CreateRole",
                "PutRolePolicy",
                "CreateAddon",
                "CreatePodIdentityAssociation",
                "DeleteRolePolicy",
                "DeletePodIdentityAssociation",
                "DeleteRole")
            .map(operation -> traffic.on(calling(operation)).times(1).dropReply())
            .toList();

    var resource = connect("");
    assertThat(roles()).containsExactly(ROLE);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    disconnect(resource);

    assertThat(roles()).isEmpty();
    assertThat(associations()).isEmpty();
    assertThat(faults).allMatch(fault -> fault.hits() == 1);
  }

  @Test
  void aFailingCloudIsTriedWithGrowingGapsAndAQuietStatus() {
    aws.fail("eks:DescribeCluster", new AwsError(500, "ServerException", "Internal failure"));
    var start = traffic.mark();
    var resource = declare("");
    assertThat(awaitReason(resource, "CloudUnavailable").getMessage())
        .contains("eks:DescribeCluster", "ServerException");
    var first = resource.at("/metadata/resourceVersion");

    await(
        "a gap of four seconds",
        () -> {
          var tries = traffic.since(start, calling("DescribeCluster"));
          return tries.size() > 1
              && Duration.between(tries.get(tries.size() - 2).time(), tries.getLast().time())
                      .toSeconds()
                  >= 4;
        });

    assertThat(traffic.since(start, calling("DescribeCluster"))).hasSizeLessThan(8);
    assertThat(resource.at("/metadata/resourceVersion")).isEqualTo(first);
  }

  /** A drift check reads IAM's reshaped documents without a write. */
  private void assertSettled(KubeObject resource) {
    var mark = traffic.mark();
    reconcile(resource);
    assertThat(writesSince(mark)).isEmpty();
    assertThat(awsCalls(mark)).hasSizeBetween(1, 8);
  }
}
