package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.scenario.rights.Rights;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The settings of real pools, beyond sizes and labels. */
class PoolSettingsTest extends PoolTest {
  @ParameterizedTest
  @EnumSource
  void aTagThatTheManifestDropsGoesAndOthersStay(Rig.Cloud cloud) {
    open(cloud);
    var pool = ready(declare("blue", "size: 1, tags: {cost-centre: '7', team: web, stage: one}"));
    assertThat(seen("blue").tags()).containsEntry("cost-centre", "7").containsEntry("team", "web");

    change(pool, "tags: {team: null, stage: null, cost-centre: '8'}");
    assertThat(seen("blue").tags())
        .containsEntry("cost-centre", "8")
        .containsEntry("team", "platform")
        .doesNotContainKey("stage");
    assertThat(
            awaitReason(pool.edit("spec: {tags: {zoorik-created-by: me}}"), "InvalidSpec")
                .getMessage())
        .contains("zoorik-created-by");
  }

  @Test
  void onEksATagInAnotherLetterCaseIsAnotherTag() {
    open(Rig.Cloud.EKS);
    var pool = ready(declare("blue", "size: 1, tags: {Team: web}"));
    assertThat(seen("blue").tags()).containsEntry("Team", "web").containsEntry("team", "platform");

    change(pool, "tags: {Team: null}");
    assertThat(seen("blue").tags()).containsEntry("team", "platform").doesNotContainKey("Team");
  }

  @ParameterizedTest
  @EnumSource(names = {"AKS", "EKS"})
  void aVersionAboveTheControlPlanesFailsInAPlan(Rig.Cloud cloud) {
    open(cloud);
    var pool = declare("blue", "size: 1, mode: Plan, kubernetesVersion: '1.99'");
    assertThat(awaitReason(pool, "InvalidSpec").getMessage()).contains("Upgrade the cluster first");
    change(pool, "mode: Apply, kubernetesVersion: null");
    awaitReason(pool.edit("spec: {mode: Plan, kubernetesVersion: '1.99'}"), "InvalidSpec");
  }

  /** The two manifests of docs/node-pools.md. */
  @ParameterizedTest
  @EnumSource
  void aPoolIsReplacedWithNoLossOfCapacity(Rig.Cloud cloud) {
    open(cloud);
    var blue = ready(declare("blue", "size: 3, diskSizeGiB: 64"));

    var green = declare("green", "size: 3, diskSizeGiB: 128");
    change(blue, "deletionPolicy: Delete");
    ready(green);
    assertThat(Stream.of("blue", "green").map(name -> seen(name).size())).containsExactly(3, 3);

    var mark = traffic.mark();
    delete(blue);
    assertThat(rig.find("blue")).isEmpty();
    assertThat(cloudWrites(mark)).hasSize(1);
    assertThat(seen("green").size()).isEqualTo(3);
  }

  @Test
  void aksTakesItsSettingsAndANewNodeImageWaitsForItsWave() {
    var start = traffic.mark();
    open(Rig.Cloud.AKS);
    var aks = (AksRig) rig;
    var rollout = applyCoral("CoralRollout", "fleet", "waves: [{name: all, approval: Manual}]");
    var pool =
        ready(
            declareAs(
                "blue",
                "name: blue, size: 1, aks: {kubelet: {podMaxPids: 500, allowedUnsafeSysctls: [net.*]}, hostEncryption: true, fips: true, nodePublicIp: true, drainTimeoutMinutes: 5, nodeImage: Latest}"));
    change(pool, "aks: {drainTimeoutMinutes: 45, nodeSoakMinutes: 3}");
    assertThat(aks.cluster.pool("blue").toString())
        .contains(
            "\"podMaxPids\":500",
            "\"enableEncryptionAtHost\":true",
            "\"enableFIPS\":true",
            "\"enableNodePublicIP\":true",
            "\"drainTimeoutInMinutes\":45",
            "\"nodeSoakDurationInMinutes\":3");
    assertThat(
            awaitReason(
                    pool.edit("spec: {aks: {fips: false, kubelet: {podMaxPids: 9}}}"),
                    "FixedFieldChanged")
                .getMessage())
        .contains("aks.fips", "aks.kubelet.podMaxPids: 500 -> 9");
    change(pool, "aks: {fips: true, kubelet: {podMaxPids: 500}}");
    cluster.edit("spec: {rolloutRef: {name: fleet}}");
    recheck(pool);

    aks.tenant.behaviour().latestNodeImage = "AKSUbuntu-2204gen2containerd-202609.12.0";
    letPass(Duration.ofMinutes(15));
    awaitReady(pool);

    aks.tenant.behaviour().latestNodeImage = "patched";
    letPass(Duration.ofMinutes(15));
    awaitReason(pool, "WaitingForRollout");
    assertThat(aks.cluster.pool("blue").toString()).doesNotContain("patched");
    rollout.annotate(
        "coral-operator.io/approve", "all/" + pool.at("/status/rollout/change/id").asText());
    ready(pool);
    assertThat(aks.cluster.pool("blue").toString()).contains("patched");
    Rights.assertEnough(traffic, start, "azure", "cluster", "node-pools");
  }

  @Test
  void anAutoscalerThatAzureRefusesIsNotSwitchedOn() {
    open(Rig.Cloud.AKS);
    var aks = (AksRig) rig;
    var pool = ready(declare("blue", "autoscaling: {minimum: 1, maximum: 5}"));
    aks.switchAutoscalerOff("blue");
    aks.cluster.turnOnNodeAutoProvisioning();
    var mark = traffic.mark();

    reconcile(pool);

    assertThat(awaitReady(pool).getMessage()).contains("stays off");
    assertThat(
            awaitReason(declare("green", "autoscaling: {minimum: 1, maximum: 5}"), "InvalidSpec")
                .getMessage())
        .contains("Node Auto Provisioning");
    assertThat(cloudWrites(mark)).isEmpty();
  }

  @Test
  void eksPatchesItsImageForwardsOnlyAndForcesOnlyWhenAsked() {
    open(Rig.Cloud.EKS);
    var eks = (EksRig) rig;
    var pool =
        ready(
            declareAs(
                "blue",
                "name: blue, size: 1, "
                    + eks.block("releaseVersion: 1.34.1-20260101, nodeRepair: true")));
    assertThat(eks.group("blue").nodeRepairConfig().enabled()).isTrue();
    var mark = traffic.mark();

    change(pool, "eks: {releaseVersion: 1.34.1-20260201, nodeRepair: false}");
    change(pool, "eks: {forceUpdate: true}");
    awaitReason(
        pool.edit(
            "spec: {eks: {releaseVersion: 1.34.1-20260301, amiType: AL2023_ARM_64_STANDARD}}"),
        "FixedFieldChanged");
    letPass(Duration.ofMinutes(1));
    assertThat(eks.group("blue").releaseVersion()).isEqualTo("1.34.1-20260201");
    change(pool, "eks: {amiType: null}");
    change(pool, "eks: {releaseVersion: 1.34.1-20260101}");

    assertThat(eks.group("blue").releaseVersion()).isEqualTo("1.34.1-20260301");
    assertThat(eks.group("blue").nodeRepairConfig().enabled()).isFalse();
    assertThat(traffic.since(mark, call -> call.operation().equals("UpdateNodegroupVersion")))
        .extracting(sent -> sent.request().json().path("force").asBoolean())
        .containsExactly(false, true);
  }
}
