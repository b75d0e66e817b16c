package io.coraloperator.scenario;

import static io.coraloperator.scenario.VendorModule.tag;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Call;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Adopting what Terraform or zoorikctl made, and leaving alone what anyone else did. */
@SmallChart
class EksOwnershipTest extends EksSandboxTest {

  @ParameterizedTest
  @CsvSource({"zoorik-agent-prod, false, true", "custom, false, false", "custom, true, false"})
  void terraformsIdentityIsAdoptedAsItIsAndOnlyRevokedAtTheEnd(
      String name, boolean irsa, boolean lowering) {
    vendor.apply(name, irsa, lowering);
    installByHand(Optional.of(name).filter(_ -> irsa));
    var start = traffic.mark();

    var resource = connect("");

    assertThat(awsWrites(start)).isEmpty();
    assertThat(target.agentPodHistory()).hasSize(1);
    assertThat(resource.at("/status/roleArn").asText()).isEqualTo(arnOf(name));

    disconnect(resource);

    assertThat(awsWrites(start)).containsExactly("DeleteRolePolicy");
    assertThat(roles()).containsExactly(name);
    assertThat(associations()).hasSize(irsa ? 0 : 1);
  }

  @Test
  void anAdoptedRoleKeepsItsExtrasGainsWhatItLacksAndLosesLoweringWhenAsked() {
    vendor.apply(ROLE, false, true);
    iam.tagRole(r -> r.roleName(ROLE).tags(tag("zoorik-created-by", "zoorikctl")));
    String withVolumes =
        vendor
            .policy(ROLE, true)
            .toString()
            .replace(
                "\"ec2:DescribeInstances\"", "\"ec2:DescribeInstances\",\"ec2:DescribeVolumes\"");
    putPolicy(ROLE, vendor.policyName(), withVolumes);
    putPolicy(ROLE, "theirs", OTHER_POLICY);
    var start = traffic.mark();

    var resource = declare("");
    assertThat(awaitReady(resource).getMessage()).contains("theirs");
    assertThat(awsWrites(start)).isEmpty();

    putPolicy(
        ROLE,
        vendor.policyName(),
        withVolumes.replace("iam:SimulatePrincipalPolicy", "iam:GetRole"));
    reconcile(resource);
    assertThat(policyOf(ROLE).toString())
        .contains("iam:SimulatePrincipalPolicy", "iam:GetRole", "ec2:DescribeVolumes");

    resource.edit("spec: {agent: {lowerMinimums: false}}");
    reconcile(resource);
    assertThat(policyOf(ROLE).toString())
        .contains("ec2:DescribeVolumes")
        .doesNotContain("Update", "Tag\"", "eks:TagResource", "CreateOrUpdateTags");

    disconnect(resource);
    assertThat(policyNames(ROLE)).containsExactly("theirs");
    assertThat(tagsOf(ROLE)).containsOnlyKeys("zoorik-cluster", "zoorik-created-by");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAdoptedIdentityThatIsDeletedComesBackAsItWas(boolean lowering) {
    vendor.apply(ROLE, true, lowering);
    installByHand(Optional.of(ROLE));
    var resource = connect("");

    iam.deleteRolePolicy(r -> r.roleName(ROLE).policyName(vendor.policyName()));
    reconcile(resource);
    assertVendorRole(ROLE, vendor.irsaTrust(), lowering);

    deleteRole(ROLE);
    reconcile(resource);
    awaitReady(resource);
    reconcile(resource);
    assertVendorRole(ROLE, vendor.irsaTrust(), lowering);
    assertThat(target.agentPodHistory()).hasSize(1);
  }

  @Test
  void strangersWithBothNamesAreNeverWrittenToThroughARenameAndADeletion() {
    List<String> strangers = List.of(ROLE, ROLE + "-eu-west-1");
    strangers.forEach(name -> createRole(name, vendor.podIdentityTrust()));
    var start = traffic.mark();

    var resource = declare("");
    assertThat(awaitReason(resource, "ForeignObject").getMessage()).contains(strangers);
    awaitReady(resource.edit("spec: {eks: {roleName: mine}}"));
    var renamed = declare("renamed", "eks: {roleName: mine}");
    disconnect(resource);
    awaitReady(renamed);
    assertThat(rolesOfAgent()).containsExactly(arnOf("mine"));
    disconnect(renamed);

    assertThat(roles()).containsExactlyInAnyOrderElementsOf(strangers);
    assertThat(writesSince(start).stream().map(Call::subject))
        .doesNotContainAnyElementsOf(strangers);
  }

  @Test
  void anExistingRoleNeedsTheAccountsLeaveAndIsUsedAsItIs() {
    createRole("platform-coral", vendor.irsaTrust());
    putPolicy(
        "platform-coral", vendor.policyName(), vendor.policy("platform-coral", true).toString());
    var start = traffic.mark();

    var resource = declare("eks: {roleName: platform-coral, identity: PodIdentity}");
    assertThat(awaitReason(resource, "ForeignObject").getMessage())
        .contains(arnOf("platform-coral"), "allowedRoles");

    account.edit("spec: {allowedRoles: ['%s']}".formatted(arnOf("platform-*")));
    awaitCondition(
        resource,
        "advice on the trust policy",
        it -> it.getMessage().contains("pods.eks.amazonaws.com"));
    assertThat(awsWrites(start)).isEmpty();

    setTrust("platform-coral", vendor.podIdentityTrust().toString());
    reconcile(resource);
    assertThat(awaitReady(resource).getMessage()).contains("used as it is");
    assertThat(rolesOfAgent()).containsExactly(arnOf("platform-coral"));

    resource.edit("spec: {agent: {lowerMinimums: false}}");
    assertThat(awaitStalled(resource).getMessage()).contains("autoscaling:UpdateAutoScalingGroup");

    disconnect(resource);
    assertThat(awsWrites(start))
        .containsExactly(
            "CreateAddon", "CreatePodIdentityAssociation", "DeletePodIdentityAssociation");
  }

  @Test
  void aRoleMadeForAnotherPurposeOnThisClusterIsNotTheAgents() {
    createRole("dns", vendor.podIdentityTrust());
    Map.of(
            "zoorik-cluster",
            cluster.arn(),
            "zoorik-created-by",
            "coral-operator",
            "coral-operator.io/purpose",
            "external-dns")
        .forEach((key, value) -> iam.tagRole(r -> r.roleName("dns").tags(tag(key, value))));
    var start = traffic.mark();

    var resource = declare("eks: {roleName: dns}");

    assertThat(awaitReason(resource, "ForeignObject").getMessage()).contains(arnOf("dns"));
    disconnect(resource);
    assertThat(awsWrites(start)).isEmpty();
  }

  @Test
  void anotherPartysAssociationIsNotRepointed() {
    createRole("theirs", vendor.podIdentityTrust());
    vendor.associate(VendorModule.AGENT, "theirs");
    var start = traffic.mark();

    var resource = declare("");

    assertThat(awaitReason(resource, "ForeignObject").getMessage())
        .contains(arnOf("theirs"), associations().getFirst().associationId());
    disconnect(resource);
    assertThat(awsWrites(start)).isEmpty();
  }

  @Test
  void anAgentThatRunsWithAnUntaggedRoleIsNotMovedUnasked() {
    createRole("theirs", vendor.irsaTrust());
    cluster.addOidcProvider();
    installByHand(Optional.of("theirs"));
    var start = traffic.mark();

    var resource = declare("");
    assertThat(awaitReason(resource, "ForeignObject").getMessage())
        .contains(arnOf("theirs"), "allowedRoles");

    account.edit("spec: {allowedRoles: ['*']}");
    awaitReady(resource.edit("spec: {eks: {roleName: theirs}}"));

    assertThat(awsWrites(start)).isEmpty();
    assertThat(target.agentPodHistory()).hasSize(1);
  }
}
