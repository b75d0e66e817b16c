package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds of a pool in every cloud. */
@Quick
class NodePoolTest extends PoolTest {
  @ParameterizedTest
  @EnumSource(names = {"AKS", "EKS"})
  void theAutoscalersSizeSurvivesAnEditAndMovesOnlyForNewBounds(Rig.Cloud cloud) {
    open(cloud);
    var pool = ready(declare("blue", "size: 2, autoscaling: {minimum: 1, maximum: 12}"));
    assertThat(sizes("blue")).containsExactly(2, 1, 12);
    assertThat(seen("blue").tags())
        .containsEntry("team", "platform")
        .containsEntry("zoorik-created-by", "coral-operator")
        .containsKey("zoorik-cluster");

    rig.moveSize("blue", 7);
    change(pool, "labels: {tier: web}");
    assertThat(sizes("blue")).containsExactly(7, 1, 12);
    assertThat(seen("blue").labels()).isEqualTo(Map.of("tier", "web"));
    assertThat(pool.at("/status/declaredSize").asText()).isEqualTo("1-12");
    assertThat(pool.at("/status/live/size").asInt()).isEqualTo(7);
    assertThat(pool.at("/status/live/heldBy").asText()).isEqualTo("Autoscaler");

    change(pool, "autoscaling: {minimum: 9}");
    assertThat(sizes("blue")).containsExactly(9, 9, 12);
    assertThat(pool.events()).noneMatch(event -> event.getType().equals("Warning"));

    var mark = traffic.mark();
    reconcile(pool);
    assertThat(cloudCalls(mark)).singleElement().matches(call -> !call.write());
  }

  @ParameterizedTest
  @EnumSource(names = {"AKS", "EKS"})
  void labelsTaintsAndVersionFollowTheManifest(Rig.Cloud cloud) {
    open(cloud);
    rig.setClusterVersion("1.33");
    var pool =
        ready(
            declare(
                "blue",
                "size: 2, kubernetesVersion: '1.33', labels: {a: '1', b: '2'}, taints: [{key: gpu, value: small, effect: NoSchedule}, {key: bare, effect: NoExecute}]"));
    assertThat(seen("blue").taints())
        .containsExactlyInAnyOrder("gpu=small:NoSchedule", "bare=:NoExecute");

    rig.setClusterVersion("1.34");
    change(
        pool,
        "kubernetesVersion: v1.34, maxSurge: 33%, labels: {a: null, b: '3'}, taints: [{key: gpu, value: large, effect: NoSchedule}]");
    assertThat(seen("blue").labels()).isEqualTo(Map.of("b", "3"));
    assertThat(seen("blue").taints()).containsExactly("gpu=large:NoSchedule");
    assertThat(seen("blue").version()).isEqualTo("1.34");

    change(pool, "kubernetesVersion: '1.33', labels: null, taints: null");
    assertThat(seen("blue").labels()).isEmpty();
    assertThat(seen("blue").taints()).isEmpty();
    assertThat(seen("blue").version()).as("never downgraded").isEqualTo("1.34");
  }

  @ParameterizedTest
  @EnumSource
  void aFixedSizeIsRepairedUnlessDriftIsIgnoredEvenAfterARestoreFromGit(Rig.Cloud cloud) {
    open(cloud);
    var pool = ready(declare("blue", "size: 3"));
    rig.resize("blue", 5);
    recheck(pool);
    assertThat(seen("blue").size()).isEqualTo(3);
    assertThat(pool.events()).anyMatch(event -> event.getReason().equals("DriftRepaired"));

    change(pool, "ignoreSizeDrift: true");
    rig.resize("blue", 5);
    delete(pool);
    var mark = traffic.mark();
    pool = ready(declare("blue", "size: 3, ignoreSizeDrift: true"));
    assertThat(cloudWrites(mark)).isEmpty();
    assertThat(pool.at("/status/live/heldBy").asText()).isEqualTo("Others");

    delete(pool);
    ready(declare("blue", "size: 4, ignoreSizeDrift: true"));
    assertThat(seen("blue").size()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource(names = {"AKS", "EKS"})
  void anExistingPoolIsTakenOverOnlyWhenAskedAndKeepsCoralsMinimum(Rig.Cloud cloud) {
    open(cloud);
    rig.addPool("old", 6, 4, 10);
    rig.lower("old", 4, 2);
    var mark = traffic.mark();
    var pool = declare("old", "autoscaling: {minimum: 4, maximum: 12}, deletionPolicy: Delete");
    assertThat(awaitReason(pool, "ForeignObject").getMessage()).contains("spec.adopt");

    assertThat(awaitReason(pool.edit("spec: {adopt: true}"), "UndeclaredValues").getMessage())
        .contains("label owner=terraform");
    awaitReason(pool.edit("spec: {labels: {}, mode: Plan}"), "ChangesPending");
    assertThat(pool.at("/status/plan").findValuesAsText("path"))
        .containsExactlyInAnyOrder("maximum", "labels.owner", "tags." + RECORD);
    assertThat(cloudWrites(mark)).isEmpty();
    assertThat(pool.finalizers()).isEmpty();

    assertThat(awaitReady(pool.edit("spec: {mode: Apply}")).getMessage()).contains("from 4 to 2");
    assertThat(sizes("old")).containsExactly(6, 2, 12);
    assertThat(seen("old").tags())
        .containsAllEntriesOf(rig.loweringTags(4, 2))
        .doesNotContainKey("zoorik-created-by");
    assertThat(pool.at("/status/live/heldBy").asText()).isEqualTo("Coral");

    delete(pool);
    assertThat(rig.find("old")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"AKS", "EKS"})
  void aFixedFieldIsRefusedByNameAndHoldsUpNoOther(Rig.Cloud cloud) {
    open(cloud);
    var pool = ready(declare("blue", "size: 1, machineType: small, diskSizeGiB: 64"));
    pool.edit("spec: {machineType: large, diskSizeGiB: 100, size: 2}");
    assertThat(awaitReason(pool, "FixedFieldChanged").getMessage())
        .contains("spec.machineType", "spec.diskSizeGiB: 64 -> 100");
    await("the new size", () -> seen("blue").size() == 2);

    change(pool, "machineType: Small, diskSizeGiB: 64");
  }

  @ParameterizedTest
  @EnumSource(names = {"AKS", "EKS"})
  void aLongCreationWhoseReplyIsLostIsWaitedOutAndMadeOnce(Rig.Cloud cloud) {
    open(cloud);
    rig.operationsTake(Duration.ofSeconds(20));
    var mark = traffic.mark();
    var lost = traffic.on(call -> rig.owns(call) && call.write()).times(1).dropReply();
    var pool = declare("blue", "size: 1");
    awaitReady(pool);
    assertThat(lost.hits()).isOne();
    assertThat(traffic.since(mark, call -> rig.owns(call) && call.write()))
        .noneMatch(write -> write.status() / 100 == 2);
    assertThat(seen("blue").tags()).containsEntry(RECORD, "size=1");
  }
}
