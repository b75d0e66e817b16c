package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.azure.AksCluster;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@Quick
class AksPoolTest extends PoolTest {
  private AksCluster aks;

  @BeforeEach
  void openAks() {
    open(Rig.Cloud.AKS);
    aks = ((AksRig) rig).cluster;
  }

  @Test
  void aSpotPoolGetsEveryFieldAndKeepsWhatAksAdds() {
    var subnet = aks.groupId() + "/providers/Microsoft.Network/virtualNetworks/net/subnets/nodes";
    var application = ((AksRig) rig).tenant.application();
    application.deny("Microsoft.Network", subnet);
    var pool =
        declareAs(
            "spot",
            """
        name: win, size: 2, machineType: Standard_D8s_v5, diskSizeGiB: 200, zones: ['1', '2'], labels: {a: b},
        aks: {osType: Windows, osSku: Windows2022, osDiskType: Ephemeral, maxPods: 50, subnetId: '%s',
          priority: Spot, evictionPolicy: Deallocate, spotMaxPrice: 0.1}"""
                .formatted(subnet));
    assertThat(awaitReason(pool, "CloudAccessDenied").getMessage())
        .contains("--role \"Network Contributor\" --scope " + subnet);
    application.allowEverything();
    awaitReady(pool);
    KubeObject.documents(
            """
        {vmSize: Standard_D8s_v5, osDiskSizeGB: 200, availabilityZones: ['1', '2'],
         mode: User, osType: Windows, osSKU: Windows2022, osDiskType: Ephemeral, maxPods: 50, vnetSubnetID: '%s',
         scaleSetPriority: Spot, scaleSetEvictionPolicy: Deallocate, spotMaxPrice: 0.1}"""
                .formatted(subnet))
        .getFirst()
        .forEachEntry(
            (field, value) ->
                assertThat(aks.pool("win").path(field)).as(field).hasToString(value.toString()));

    change(
        pool,
        "labels: null, zones: ['2', '1'], taints: [{key: os, value: windows, effect: NoSchedule}]");
    assertThat(seen("win").labels()).containsOnlyKeys("kubernetes.azure.com/scalesetpriority");
    assertThat(seen("win").taints())
        .containsExactlyInAnyOrder(
            "os=windows:NoSchedule", "kubernetes.azure.com/scalesetpriority=spot:NoSchedule");

    // The schema refuses a surge only where the manifest itself says Spot.
    pool.edit(
        "spec: {maxSurge: 2, aks: {priority: null, evictionPolicy: null, spotMaxPrice: null}}");
    assertThat(awaitReason(pool, "CloudRejected").getMessage()).contains("can't set max surge");
  }

  @Test
  void adoptionTakesNoLabelOrTaintAwayUnlessAskedTo() {
    aks.addPool(
        "win",
        Map.of(
            "count",
            2,
            "nodeLabels",
            Map.of("os", "windows", "team", "a", "kubernetes.azure.com/mode", "user"),
            "nodeTaints",
            List.of("os=windows:NoSchedule")));
    var mark = traffic.mark();

    var pool = declare("win", "size: 2, adopt: true, labels: {team: b}");
    assertThat(awaitReason(pool, "UndeclaredValues").getMessage())
        .contains("declare: label os=windows, taint os=windows:NoSchedule.");
    assertThat(cloudWrites(mark)).isEmpty();
    assertThat(pool.finalizers()).isEmpty();

    change(pool, "labels: {os: windows}, taints: []");
    assertThat(seen("win").taints()).isEmpty();
    assertThat(seen("win").labels()).containsEntry("os", "windows").containsEntry("team", "b");

    change(pool, "labels: null");
    assertThat(seen("win").labels()).containsOnlyKeys("kubernetes.azure.com/mode");
  }

  @Test
  void aPoolOfSingleMachinesIsNotTakenOver() {
    aks.addPool("mixed", Map.of("type", "VirtualMachines"));
    var mark = traffic.mark();

    var pool = declare("mixed", "size: 2, adopt: true");

    assertThat(awaitReason(pool, "InvalidSpec").getMessage()).contains("VirtualMachines");
    assertThat(cloudWrites(mark)).isEmpty();
  }

  @Test
  void theLastSystemPoolStaysUntilThereIsAnother() {
    var system = ready(declare("system", "size: 3, adopt: true, deletionPolicy: Delete"));
    var next = ready(declare("next", "size: 1"));
    system.delete();
    awaitReason(system, "LastSystemPool");
    assertThat(seen("system").size()).isEqualTo(3);

    change(next, "aks: {mode: System}");
    awaitGone(system);
    assertThat(rig.find("system")).isEmpty();
  }

  @Test
  void aWriteSurvivesABusyCluster() {
    var pool = ready(declare("blue", "size: 1"));
    var mark = traffic.mark();
    traffic.on(rig::updates).times(1).before(() -> aks.busyFor(Duration.ofSeconds(10)));
    awaitReady(pool.edit("spec: {size: 2}"));
    assertThat(traffic.since(mark, rig::updates))
        .anyMatch(write -> write.status() == 409)
        .allMatch(write -> write.request().header("If-Match").isPresent());
    assertThat(seen("blue").size()).isEqualTo(2);
    assertThat(pool.events()).noneMatch(event -> event.getType().equals("Warning"));
  }

  @Test
  void theAutoscalersMoveDuringAWriteStays() {
    var pool = ready(declare("blue", "autoscaling: {minimum: 1, maximum: 9}"));
    traffic.on(rig::updates).times(1).before(() -> aks.autoscale("blue", 7));

    change(pool, "labels: {a: b}");

    assertThat(sizes("blue")).containsExactly(7, 1, 9);
  }

  @Test
  void aPoolAboveItsNewMaximumIsReadyAndIsUpgradedWithoutItsSnapshot() {
    aks.addPool(
        "blue",
        Map.of(
            "enableAutoScaling",
            true,
            "count",
            7,
            "minCount",
            1,
            "maxCount",
            9,
            "orchestratorVersion",
            "1.33",
            "creationData",
            Map.of("sourceResourceId", "snapshot")));
    var mark = traffic.mark();

    var pool =
        declare(
            "blue",
            "adopt: true, kubernetesVersion: '1.34', autoscaling: {minimum: 1, maximum: 4}");

    assertThat(awaitReady(pool).getMessage()).contains("7, above the maximum of 4");
    assertThat(sizes("blue")).containsExactly(7, 1, 4);
    assertThat(seen("blue").version()).isEqualTo("1.34");
    assertThat(cloudWrites(mark)).hasSize(2);
  }

  @Test
  void aFailedOrStoppedPoolIsNotReady() {
    var pool = ready(declare("blue", "size: 2"));
    aks.alterPool("blue", it -> it.put("provisioningState", "Failed"));
    assertThat(recheck(pool, "PoolFailed")).contains("az aks nodepool update");

    var restore = traffic.mark();
    delete(pool);
    awaitReason(declare("blue", "size: 2, kubernetesVersion: '1.99'"), "PoolFailed");
    assertThat(cloudWrites(restore)).as("no upgrade of a failed pool unasked").isEmpty();

    var mark = traffic.mark();
    aks.alterPool(
        "blue",
        it ->
            it.put("provisioningState", "Succeeded")
                .put("count", 0)
                .putObject("powerState")
                .put("code", "Stopped"));
    assertThat(recheck(pool, "Progressing")).contains("stopped");
    assertThat(cloudWrites(mark)).isEmpty();
  }

  @Test
  void whatTheSchemaCannotKnowIsRefusedBeforeAnyCall() {
    var mark = traffic.mark();
    var tooLong = declareAs("long", "name: thirteenchars, size: 1, deletionPolicy: Delete");
    assertThat(awaitReason(tooLong, "InvalidSpec").getMessage()).contains("at most 12");
    assertThat(
            awaitReason(declareAs("other", "name: other, size: 1, eks: {}"), "InvalidSpec")
                .getMessage())
        .contains("spec.eks");
    delete(tooLong);
    assertThat(cloudCalls(mark)).noneMatch(call -> call.operation().endsWith("agentPools"));
  }
}
