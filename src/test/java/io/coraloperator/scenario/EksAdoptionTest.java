package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.scenario.rights.Rights;
import java.util.Optional;
import org.junit.jupiter.api.Test;

@SmallChart
@Quick
class EksAdoptionTest extends EksSandboxTest {
  @Test
  void anAgentThatHadNoIdentityGetsOneWithoutLoweringAndIsRestartedOnce() {

    installByHand(Optional.empty());

    var resource = connect("");
    reconcile(resource);

    assertVendorRole(ROLE, vendor.podIdentityTrust(), false);
    assertThat(target.agentPodHistory()).hasSize(2);
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
  }

  @Test
  void aFormerRoleThatAnAnnotationStillNamesIsLeftInPeace() {

    vendor.apply(ROLE, false, true);
    var resource = connect("");
    target
        .object("v1", "ServiceAccount", VendorModule.AGENT, VendorModule.AGENT)
        .annotate("eks.amazonaws.com/role-arn", arnOf(ROLE));
    awaitReady(resource.edit("spec: {eks: {roleName: next, identity: PodIdentity}}"));
    var mark = traffic.mark();

    reconcile(resource);

    assertThat(awsWrites(mark)).isEmpty();
  }

  @Test
  void aTeamsOwnAssociationIsNotRepointedToAnAdoptedRole() {
    vendor.apply(ROLE, true, true);
    createRole("teams-own", vendor.podIdentityTrust());
    vendor.associate(VendorModule.AGENT, "teams-own");
    var mark = traffic.mark();

    var resource = declare("");
    awaitReason(resource, "ForeignObject");
    reconcile(resource);

    assertThat(awsWrites(mark)).isEmpty();
  }

  @Test
  void turningLoweringOffRestoresMinimumsWhileTheAgentIsScaledToZero() {
    var resource = connect("");
    addLoweredGroup();
    target.agentDeployment().edit("spec: {replicas: 0}");

    awaitReason(resource.edit("spec: {agent: {lowerMinimums: false}}"), "AgentScaledToZero");

    assertThat(
            aws.autoScaling(aws.region())
                .describeAutoScalingGroups()
                .autoScalingGroups()
                .getFirst()
                .minSize())
        .isEqualTo(3);
  }

  @Test
  void theVendorsNewerRightsAreKeptGrantedAndTakenAsDeclared() {
    var resource = connect("");
    putPolicy(
        ROLE,
        vendor.policyName(),
        vendor
            .policy(ROLE, true)
            .toString()
            .replace(
                "\"ec2:DescribeInstances\"",
                "\"ec2:DescribeInstances\",\"ec2:DescribeVolumes\",\"ec2:GetSpotPlacementScores\",\"ec2:RunInstances\""));
    aws.lags().waitOut();

    reconcile(resource);
    assertThat(policyOf(ROLE).toString())
        .contains("ec2:DescribeVolumes", "ec2:GetSpotPlacementScores")
        .doesNotContain("RunInstances");
    awaitReady(resource.edit("spec: {eks: {describeVolumes: false}}"));
    assertThat(policyOf(ROLE).toString()).doesNotContain("ec2:DescribeVolumes");
    aws.lags().waitOut();
    awaitReady(resource.edit("spec: {eks: {describeVolumes: true}}"));
    assertThat(policyOf(ROLE).toString()).contains("ec2:DescribeVolumes");
  }

  @Test
  void anAdoptedRoleThatIsMadeTheOperatorsOwnIsKeptExactlyAndDeleted() {
    vendor.apply(ROLE, true, false);
    putPolicy(ROLE, "theirs", OTHER_POLICY);
    installByHand(Optional.of(ROLE));
    var start = traffic.mark();
    var resource = declare("mode: Plan, agent: {ownIdentity: true}");
    awaitReason(resource, "ChangesPending");
    assertThat(plan(resource))
        .containsExactly(
            "Update IAM role " + ROLE, "Delete inline policy theirs of IAM role " + ROLE);

    awaitReady(resource.edit("spec: {mode: Apply}"));
    Rights.assertEnough(traffic, start, "aws", "cluster", "agent");
    assertThat(policyNames(ROLE)).containsExactly(vendor.policyName());
    assertVendorRole(ROLE, vendor.irsaTrust(), false);
    assertThat(target.agentPodHistory()).hasSize(1);

    disconnect(resource);
    assertThat(roles()).doesNotContain(ROLE);
  }

  @Test
  void anAgentWithNoReleaseKeepsItsRoleAndGainsNoLowering() {
    vendor.apply(ROLE, true, false);
    var objects =
        target.helm(
            "template",
            "coral-agent",
            agentChart().reference(),
            "--version=" + agentChart().version(),
            "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
            "--set=connectToken.value=" + sandbox.controlPlane().issueToken(),
            "--set=clusterResourceId=" + cluster.arn(),
            "--set=serviceAccount.annotations.eks\\.amazonaws\\.com/role-arn=" + arnOf(ROLE));
    target.applyAs("zoorikctl", objects.substring(objects.indexOf("---")));
    await("the agent to enrol", () -> target.agentCredential().isPresent());
    var mark = traffic.mark();

    reconcile(connect("agent: {adopt: true, connectTokenSecretRef: null}"));

    assertThat(awsWrites(mark)).isEmpty();
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(target.helm("list", "--short")).contains("coral-agent");
  }
}
