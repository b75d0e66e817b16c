package io.coraloperator.scenario;

import static io.coraloperator.scenario.VendorModule.tag;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsError;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.registry.Registry;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drift, and changes of identity and of role. */
@SmallChart
class EksChangesTest extends EksSandboxTest {

  @Test
  void eachKindOfDriftIsRepairedByTheWritesItNeeds() {
    account.edit(
        "spec: {tags: {team: platform}, aws: {permissionsBoundary: '%s'}}"
            .formatted(aws.iamArn("policy/fence")));
    createRole("theirs", vendor.podIdentityTrust());
    String managed =
        iam.createPolicy(r -> r.policyName("managed").policyDocument(OTHER_POLICY)).policy().arn();
    var eks = cluster.eks();
    var resource = connect("");

    assertRepair(
        resource,
        () ->
            setTrust(
                ROLE,
                vendor.podIdentityTrust().toString().replace("\"zoorik-agent\"", "\"intruder\"")),
        "UpdateAssumeRolePolicy");
    assertRepair(
        resource, () -> putPolicy(ROLE, vendor.policyName(), OTHER_POLICY), "PutRolePolicy");
    assertRepair(
        resource,
        () -> iam.deleteRolePolicy(r -> r.roleName(ROLE).policyName(vendor.policyName())),
        "PutRolePolicy");
    assertRepair(resource, () -> putPolicy(ROLE, "stray", OTHER_POLICY), "DeleteRolePolicy");
    assertRepair(
        resource,
        () -> iam.attachRolePolicy(r -> r.roleName(ROLE).policyArn(managed)),
        "DetachRolePolicy");
    assertRepair(
        resource,
        () -> iam.deleteRolePermissionsBoundary(r -> r.roleName(ROLE)),
        "PutRolePermissionsBoundary");
    assertRepair(
        resource,
        () ->
            iam.tagRole(r -> r.roleName(ROLE).tags(tag("team", "other"), tag("cost-centre", "7"))),
        "TagRole");
    assertThat(tagsOf(ROLE)).containsEntry("team", "platform").containsEntry("cost-centre", "7");
    assertRepair(
        resource, () -> iam.untagRole(r -> r.roleName(ROLE).tagKeys("zoorik-cluster")), "TagRole");
    assertRepair(
        resource,
        () -> {
          iam.untagRole(r -> r.roleName(ROLE).tagKeys("zoorik-cluster"));
          resource.editStatus("status: null");
        },
        "TagRole");
    assertRepair(resource, () -> deleteRole(ROLE), "CreateRole", "PutRolePolicy");
    // The operator's own rights may well stop at its own roles.
    traffic
        .on(calling("GetRole").and(call -> call.subject().equals("theirs")))
        .answer(new AwsError(403, "AccessDenied", "Not authorized").from("iam"));
    String id = associations().getFirst().associationId();
    assertRepair(
        resource,
        () ->
            eks.updatePodIdentityAssociation(
                r -> r.clusterName("prod").associationId(id).roleArn(arnOf("theirs"))),
        "UpdatePodIdentityAssociation");
    assertRepair(
        resource,
        () ->
            eks.updatePodIdentityAssociation(
                r ->
                    r.clusterName("prod")
                        .associationId(id)
                        .disableSessionTags(true)
                        .policy(OTHER_POLICY)),
        "UpdatePodIdentityAssociation");
    assertRepair(
        resource,
        () -> eks.deletePodIdentityAssociation(r -> r.clusterName("prod").associationId(id)),
        "CreatePodIdentityAssociation");
    assertRepair(
        resource,
        () -> eks.deleteAddon(r -> r.clusterName("prod").addonName("eks-pod-identity-agent")),
        "CreateAddon");

    assertThat(roles()).containsExactlyInAnyOrder(ROLE, "theirs");
    await(
        "an event that says what had changed",
        () ->
            resource.events().stream()
                .anyMatch(
                    event ->
                        event.getReason().equals("DriftRepaired")
                            && event.getMessage().contains("intruder")));
  }

  @Test
  void switchingToIrsaAndBackKeepsTheRightsAndOrphansNothing() {
    cluster.addOidcProvider();
    var resource = connect("");
    int podsBefore = target.agentPodHistory().size();
    var start = traffic.mark();
    List<String> gaps = new CopyOnWriteArrayList<>();
    traffic
        .on(call -> call.write() && call.scope().equals(aws.id()))
        .after(
            () -> {
              if (!rolesOfAgent().contains(arnOf(ROLE))) {
                gaps.add(awsWrites(start).toString());
              }
            });

    awaitReason(resource.edit("spec: {mode: Plan, eks: {identity: IRSA}}"), "ChangesPending");
    assertThat(plan(resource))
        .contains(
            "Update IAM role " + ROLE,
            "Delete Pod Identity association of zoorik-agent/zoorik-agent on prod");
    awaitReady(resource.edit("spec: {mode: Apply}"));

    assertVendorRole(ROLE, vendor.irsaTrust(), true);
    assertThat(associations()).isEmpty();
    assertThat(Target.environment(target.agentPods().getFirst())).containsKey("AWS_ROLE_ARN");
    assertThat(writesSince(start).stream().map(Call::operation))
        .containsSubsequence(
            "UpdateAssumeRolePolicy",
            "PATCH serviceaccounts",
            "DeletePodIdentityAssociation",
            "UpdateAssumeRolePolicy");

    awaitReady(resource.edit("spec: {eks: {identity: PodIdentity}}"));

    assertVendorRole(ROLE, vendor.podIdentityTrust(), true);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(
            target
                .object("v1", "ServiceAccount", VendorModule.AGENT, VendorModule.AGENT)
                .at("/metadata/annotations")
                .has("eks.amazonaws.com/role-arn"))
        .isFalse();
    assertThat(gaps).isEmpty();
    assertThat(target.agentPodHistory().stream().skip(podsBefore))
        .isNotEmpty()
        .allSatisfy(
            pod ->
                assertThat(Target.environment(pod).keySet())
                    .containsAnyOf("AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_FULL_URI"));
  }

  @Test
  void aSwitchThatCannotFinishLeavesTheAgentItsRole() {
    var resource = connect("");

    int pods = target.agentPodHistory().size();

    awaitReason(resource.edit("spec: {eks: {identity: IRSA}}"), "OidcProviderMissing");
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(target.agentPodHistory()).hasSize(pods);

    resource.edit("spec: {agent: {chart: {version: %s}}}".formatted(Registry.BROKEN_VERSION));
    cluster.addOidcProvider();
    await("the new pod", () -> target.agentPodHistory().size() > pods);
    reconcile(resource);
    target.workloads().passDeadlines();
    awaitReason(resource, "RolledBack");
    assertThat(associations()).hasSize(1);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));

    awaitReady(
        resource.edit(
            "spec: {eks: null, agent: {chart: {version: %s}}}".formatted(agentChart().version())));
    assertVendorRole(ROLE, vendor.podIdentityTrust(), true);
  }

  @Test
  void anAdoptedRoleSwitchesWhenAskedAndOutlivesARename() {

    vendor.apply(ROLE, true, false);
    installByHand(Optional.of(ROLE));

    var resource = connect("eks: {identity: PodIdentity}");

    assertVendorRole(ROLE, vendor.podIdentityTrust(), false);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(tagsOf(ROLE)).containsOnlyKeys("zoorik-cluster");

    awaitReady(resource.edit("spec: {eks: {roleName: renamed}}"));
    assertThat(rolesOfAgent()).containsExactly(arnOf("renamed"));
    assertThat(policyNames(ROLE)).isEmpty();
    assertThat(tagsOf(ROLE)).containsOnlyKeys("zoorik-cluster");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PodIdentity", "IRSA"})
  void aNewRoleNameMovesTheAgentAndThenDeletesTheOldRole(String identity) {

    cluster.addOidcProvider();
    var resource = connect("eks: {identity: %s}".formatted(identity));
    int pods = target.agentPodHistory().size();
    aws.deny("iam:DeleteRole");

    awaitReason(resource.edit("spec: {eks: {roleName: renamed}}"), "CloudAccessDenied");
    aws.lags().waitOut();
    assertThat(rolesOfAgent()).containsExactly(arnOf("renamed"));
    // A pod keeps its session, which ends with the role, so it has to be a new pod.
    assertThat(target.agentPodHistory()).hasSize(pods + 1);
    // With no name in the manifest, the agent keeps the role that it has by now.
    awaitReason(resource.edit("spec: {eks: {roleName: null}}"), "CloudAccessDenied");
    aws.allow("iam:DeleteRole");
    awaitReady(resource);

    assertThat(roles()).containsExactly("renamed");
    assertThat(resource.at("/status/roleArn").asText()).isEqualTo(arnOf("renamed"));
  }

  @Test
  void aFormerRoleIsFoundWithNoStatusWhoeverOwnsTheNewOne() {

    account.edit("spec: {allowedRoles: ['%s']}".formatted(arnOf("theirs")));
    createRole("theirs", vendor.podIdentityTrust());
    var resource = connect("eks: {roleName: first}");

    aws.deny("iam:DeleteRolePolicy");
    awaitReason(resource.edit("spec: {eks: {roleName: second}}"), "CloudAccessDenied");
    assertThat(rolesOfAgent()).containsExactly(arnOf("second"));
    // Release 0.1.0 had the former role in status alone.
    iam.untagRole(r -> r.roleName("second").tagKeys("coral-operator.io/predecessor:first"));
    reconcile(resource);
    reconcile(resource.editStatus("status: null"));
    aws.allow("iam:DeleteRolePolicy");
    awaitReady(resource);
    assertThat(roles()).containsExactlyInAnyOrder("second", "theirs");
    assertThat(tagsOf("second")).containsOnlyKeys("zoorik-cluster", "zoorik-created-by");

    aws.deny("iam:DeleteRolePolicy");
    awaitReason(resource.edit("spec: {eks: {roleName: theirs}}"), "CloudAccessDenied");
    resource.editStatus("status: {roleArn: null}");
    var unread =
        traffic
            .on(call -> target.received(call) && call.operation().equals("GET serviceaccounts"))
            .disconnect();
    resource.delete();
    awaitCondition(
        resource,
        "the search to be left to do",
        it -> it.getMessage().contains("the search for other IAM roles"));
    aws.allow("iam:DeleteRolePolicy");
    unread.close();

    awaitGone(resource);
    assertThat(roles()).containsExactly("theirs");
  }

  @Test
  void aRoleThatReplacedAnAdoptedOneKeepsItsSettingsWithNoStatus() {
    vendor.apply(ROLE, true, false);
    var resource = connect("");
    awaitReady(resource.edit("spec: {eks: {roleName: renamed}}"));
    var mark = traffic.mark();

    reconcile(resource.editStatus("status: null"));

    awaitReady(resource);
    assertVendorRole("renamed", vendor.irsaTrust(), false);
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void aRoleNameThatIsTakenBackOrOvertakenHalfWayLeavesNoRole() {
    var resource = connect("");
    aws.deny("eks:UpdatePodIdentityAssociation");
    int pods = target.agentPodHistory().size();
    Consumer<String> renameHalfWay =
        name ->
            awaitReason(
                resource.edit("spec: {eks: {roleName: '%s'}}".formatted(name)),
                "CloudAccessDenied");

    renameHalfWay.accept("first,try");
    renameHalfWay.accept("second");
    assertThat(roles()).containsExactlyInAnyOrder(ROLE, "first,try", "second");
    resource.editStatus("status: null");
    awaitReady(resource.edit("spec: {eks: null}"));
    assertThat(roles()).containsExactly(ROLE);
    assertThat(tagsOf(ROLE)).containsOnlyKeys("zoorik-cluster", "zoorik-created-by");
    assertThat(target.agentPodHistory()).hasSize(pods);

    renameHalfWay.accept("third");
    renameHalfWay.accept("fourth");
    disconnect(resource);
    assertThat(roles()).isEmpty();
  }

  @Test
  void anAbandonedRoleThatMayNotBeReadHoldsUpNoDisconnect() {
    var resource = connect("");
    aws.deny("eks:UpdatePodIdentityAssociation");
    awaitReason(resource.edit("spec: {eks: {roleName: abandoned}}"), "CloudAccessDenied");
    var refusal =
        traffic
            .on(calling("GetRole").and(call -> call.subject().equals("abandoned")))
            .answer(
                new AwsError(403, "AccessDenied", "Not authorized to perform: iam:GetRole")
                    .from("iam"));

    awaitReady(resource.edit("spec: {eks: null}"));
    disconnect(resource);

    assertThat(refusal.hits()).isPositive();
    assertThat(roles()).doesNotContain(ROLE);
  }

  private void assertRepair(KubeObject resource, Runnable drift, String... writes) {
    var mark = traffic.mark();
    drift.run();
    aws.lags().waitOut();
    reconcile(resource);
    awaitReady(resource);
    aws.lags().waitOut();
    reconcile(resource);
    assertThat(awsWrites(mark)).containsExactly(writes);
    assertVendorRole(ROLE, vendor.podIdentityTrust(), true);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
  }
}
