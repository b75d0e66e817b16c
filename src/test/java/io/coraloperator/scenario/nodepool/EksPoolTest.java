package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.http.Call;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@Quick
class EksPoolTest extends PoolTest {
  private EksRig eks;

  @BeforeEach
  void openEks() {
    open(Rig.Cloud.EKS);
    eks = (EksRig) rig;
  }

  @Test
  void aGroupGetsEveryFieldAndANewTemplateKeepsItsVersion() {
    rig.setClusterVersion("1.33");
    var pool =
        ready(
            declareAs(
                "spot",
                "name: spot, size: 0, kubernetesVersion: '1.33', maxSurge: 25%, "
                    + eks.block(
                        "instanceTypes: [m7g.large, m6g.large], capacityType: SPOT, amiType: BOTTLEROCKET_ARM_64, launchTemplate: {name: arm, version: 3}")));
    var group = eks.group("spot");
    assertThat(group.instanceTypes()).containsExactly("m7g.large", "m6g.large");
    assertThat(group.capacityTypeAsString()).isEqualTo("SPOT");
    assertThat(group.amiTypeAsString()).isEqualTo("BOTTLEROCKET_ARM_64");
    assertThat(group.subnets()).containsExactlyInAnyOrder("subnet-a", "subnet-b");
    assertThat(group.nodeRole()).endsWith(":role/nodes");
    assertThat(group.updateConfig().maxUnavailablePercentage()).isEqualTo(25);
    assertThat(sizes("spot")).containsExactly(0, 0, 1);

    rig.setClusterVersion("1.34");
    change(pool, "kubernetesVersion: null, eks: {launchTemplate: {version: 4}}");
    assertThat(eks.group("spot").launchTemplate().version()).isEqualTo("4");
    assertThat(seen("spot").version()).isEqualTo("1.33");
  }

  @Test
  void aNewGroupNeedsARoleThatTheAccountAllows() {
    var mark = traffic.mark();
    var pool = declareAs("blue", "name: blue, size: 1");
    assertThat(awaitReason(pool, "InvalidSpec").getMessage()).contains("spec.eks.nodeRoleArn");

    pool.edit(
        "spec: {eks: {subnets: [subnet-a], nodeRoleArn: '%s'}}"
            .formatted(eks.aws.iamArn("role/admin")));
    assertThat(awaitReason(pool, "AccountNotAllowed").getMessage())
        .contains("role/admin", "allowedRoles");
    assertThat(cloudWrites(mark)).isEmpty();
  }

  @Test
  void anUpdateThatFailsLaterIsReportedAndItsEditIsNotLost() {
    var pool = ready(declare("blue", "size: 3, ignoreSizeDrift: true"));
    eks.cluster.failNextUpdate();
    assertThat(awaitReason(pool.edit("spec: {size: 5}"), "CloudRejected").getMessage())
        .contains("Failed");
    assertThat(seen("blue").size()).isEqualTo(3);

    recheck(pool);
    assertThat(sizes("blue")).containsExactly(5, 5, 5);
  }

  @Test
  void aFailedUpgradeIsRepeatedOnlyWhenAsked() {
    var pool = declare("blue", "size: 1, kubernetesVersion: '1.33'");
    assertThat(awaitReason(pool, "CloudRejected").getMessage()).contains("Kubernetes version 1.34");
    rig.setClusterVersion("1.33");
    recheck(pool);
    rig.setClusterVersion("1.34");
    eks.cluster.failNextUpdate();
    assertThat(
            awaitReason(pool.edit("spec: {kubernetesVersion: '1.34'}"), "PoolFailed").getMessage())
        .contains("Failed", "reconcile-at");

    var mark = traffic.mark();
    secret("cloud", rig.credentials()).annotate("touched", "to start a reconcile");
    await(
        "another look at the update",
        () ->
            cloudCalls(mark).stream().anyMatch(call -> call.operation().equals("DescribeUpdate")));
    assertThat(cloudWrites(mark)).isEmpty();

    // Release 0.1.0 had the update's id in status alone.
    eks.cluster
        .eks()
        .untagResource(
            r -> r.resourceArn(eks.group("blue").nodegroupArn()).tagKeys("coral-operator-upgrade"));
    secret("cloud", rig.credentials()).annotate("touched", "to start another");
    await("the tag", () -> seen("blue").tags().containsKey("coral-operator-upgrade"));
    delete(pool);
    awaitReason(declare("blue", "size: 1, kubernetesVersion: '1.34'"), "PoolFailed");
    assertThat(cloudWrites(mark)).extracting(Call::operation).containsExactly("TagResource");

    recheck(pool);
    assertThat(seen("blue").version()).isEqualTo("1.34");
  }

  @Test
  void aPlanListsTheUpdateAndThenTheUpgrade() {
    rig.setClusterVersion("1.33");
    var pool = ready(declare("blue", "size: 1, kubernetesVersion: '1.33'"));
    rig.setClusterVersion("1.34");
    var mark = traffic.mark();

    awaitReason(
        pool.edit("spec: {mode: Plan, size: 2, kubernetesVersion: '1.34'}"), "ChangesPending");

    assertThat(plan(pool)).containsExactly("Update Node group blue", "Upgrade Node group blue");
    assertThat(cloudWrites(mark)).isEmpty();
  }

  @Test
  void aCustomImageIsUpgradedByItsTemplateAlone() {
    var mark = traffic.mark();
    var pool =
        ready(
            declareAs(
                "own",
                "name: own, size: 1, kubernetesVersion: '1.33', "
                    + eks.block("amiType: CUSTOM, launchTemplate: {name: own, version: 1}")));
    rig.setClusterVersion("1.35");

    assertThat(
            awaitReason(pool.edit("spec: {kubernetesVersion: '1.35'}"), "InvalidSpec").getMessage())
        .contains("launchTemplate.version");
    pool.edit("spec: {eks: {launchTemplate: {version: 2}}}");
    await("the new template", () -> eks.group("own").launchTemplate().version().equals("2"));

    assertThat(cloudWrites(mark))
        .extracting(Call::operation)
        .containsExactly("CreateNodegroup", "UpdateNodegroupVersion", "TagResource");
  }

  @Test
  void whatAnOrphanedAgentRemovedIsNotPutBack() {
    connectCoral();
    var pool = ready(declare("blue", "size: 3"));
    awaitReady(cluster.edit("spec: {deletionPolicy: Orphan, agent: null}"));

    rig.resize("blue", 2);
    try (var _ =
        traffic.on(call -> call.subject().endsWith("/deployments/zoorik-agent")).disconnect()) {
      reconcile(pool);
      assertThat(pool.condition("Ready").orElseThrow().getMessage()).contains("cannot tell");
    }
    awaitReady(pool);

    assertThat(seen("blue").size()).isEqualTo(2);
    assertThat(pool.at("/status/live/heldBy").asText()).isEqualTo("Coral");
  }

  @Test
  void anEditThatIsTakenBackHalfWayIsUndone() {
    var pool = ready(declare("blue", "size: 3, ignoreSizeDrift: true"));
    traffic.on(rig::updates).times(1).after(() -> pool.edit("spec: {size: 3}"));
    pool.edit("spec: {size: 5}");
    await("the second edit", () -> pool.at("/spec/size").asInt() == 3);
    awaitReady(pool);
    assertThat(sizes("blue")).containsExactly(3, 3, 3);
  }

  @Test
  void aFailedDeletionIsTriedAgainAndSaysWhy() {
    var pool = ready(declare("blue", "size: 1, deletionPolicy: Delete"));
    eks.cluster.setNodeGroupHealth(
        "blue", "DELETE_FAILED", "Ec2SecurityGroupDeletionFailure", "In use.");
    // The cause is in status until the next look at the group finds it deleting.
    var shown = new ConcurrentLinkedQueue<Condition>();
    traffic.on(rig::owns).before(() -> pool.condition("Ready").ifPresent(shown::add));
    delete(pool);
    assertThat(shown)
        .filteredOn(ready -> ready.getReason().equals("Progressing"))
        .anyMatch(ready -> ready.getMessage().contains("Ec2SecurityGroupDeletionFailure"));
    assertThat(rig.find("blue")).isEmpty();
  }

  @Test
  void aSurgeAboveTheMaximumFailsThePlan() {
    var mark = traffic.mark();
    var pool = declare("blue", "mode: Plan, size: 2, maxSurge: 3");
    assertThat(awaitReason(pool, "InvalidSpec").getMessage())
        .contains("spec.maxSurge is 3", "maximum size, 2");
    assertThat(cloudWrites(mark)).isEmpty();

    change(pool, "mode: Apply, maxSurge: 2");
    awaitReason(pool.edit("spec: {size: 1}"), "InvalidSpec");
  }

  @Test
  void aDegradedGroupSaysWhy() {
    var pool = ready(declare("blue", "size: 1"));
    eks.cluster.setNodeGroupHealth("blue", "DEGRADED", "InstanceLimitExceeded", "No more vCPUs.");
    assertThat(recheck(pool, "PoolFailed")).contains("InstanceLimitExceeded", "No more vCPUs.");
  }
}
