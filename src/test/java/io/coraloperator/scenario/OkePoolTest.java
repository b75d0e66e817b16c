package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.oci.OciError;
import io.coraloperator.support.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is particular to OKE in a CoralNodePool. */
@Quick
class OkePoolTest extends OkeSandboxTest {
  private static final String ROLE = "oke.oraclecloud.com/cluster_autoscaler";
  private static final String SIZE = "/nodeConfigDetails/size";
  private static final String NODE_TAGS = "/nodeConfigDetails/definedTags";

  /** As Oracle's Terraform module makes it, with a script of its own. */
  private static final String MADE_ELSEWHERE =
      """
      {"name": "old", "nodeShape": "VM.Standard.E5.Flex", "nodeShapeConfig": {"ocpus": 2},
       "nodeSourceDetails": {"sourceType": "IMAGE", "imageId": "ocid1.image.oc1.iad.one"},
       "nodeMetadata": {"user_data": "IyEvYmluL2Jhc2gK"},
       "initialNodeLabels": [{"key": "oke.oraclecloud.com/pool.name", "value": "old"}],
       "freeformTags": {"state_id": "abc"},
       "nodeConfigDetails": {"size": 2, "definedTags": {"oke": {"pool": "old"}},
         "placementConfigs": [{"availabilityDomain": "Uocm:US-ASHBURN-AD-1", "subnetId": "ocid1.subnet.oc1.iad.nodes"}],
         "nodePoolPodNetworkOptionDetails": {"cniType": "OCI_VCN_IP_NATIVE", "podSubnetIds": ["ocid1.subnet.oc1.iad.pods"]}}}
      """;

  @Override
  protected ClusterHost host() {
    return sandbox.lightClusters().add();
  }

  @BeforeEach
  void declareCluster() {
    awaitReady(applyCluster());
  }

  @Test
  void makesAPoolAndNeverFightsTheAutoscaler() {
    var pool =
        applyPool(
            "work",
            "size: 2, autoscaling: {maximum: 10}, diskSizeGiB: 100, labels: {tier: web}, taints: [{key: gpu, value: a10, effect: NoSchedule}], deletionPolicy: Delete",
            "memoryGiB: 24");
    awaitReady(pool);

    var made = oke.pool("work");
    assertThat(labels("work")).isEqualTo(Map.of("tier", "web", ROLE, "managed"));
    assertThat(made.at(NODE_TAGS + "/oke/cluster_autoscaler").asText()).isEqualTo("managed");
    assertThat(made.at("/nodeShapeConfig/memoryInGBs").asInt()).isEqualTo(24);
    assertThat(made.at("/nodeSourceDetails/bootVolumeSizeInGBs").asInt()).isEqualTo(100);
    assertThat(made.at("/freeformTags/team").asText()).isEqualTo("platform");
    assertThat(Text.of(Base64.getDecoder().decode(made.at("/nodeMetadata/user_data").asText())))
        .contains("--kubelet-extra-args '--register-with-taints=gpu=a10:NoSchedule'");
    assertThat(pool.at("/status/live/id")).isEqualTo(made.path("id"));
    assertThat(pool.at("/status/declaredSize").asText()).isEqualTo("2-10");

    var mark = traffic.mark();
    reconcile(pool);
    assertThat(ociCalls(mark)).containsExactly("GetNodePool");

    // The autoscaler moves between the operator's read and its write.
    traffic.on(oci("UpdateNodePool")).times(1).before(() -> oke.resizePool("work", 7));
    pool.edit("spec: {labels: {tier: api}, taints: null}");
    awaitReady(pool);
    assertThat(traffic.since(mark, oci("UpdateNodePool")))
        .extracting(Traffic.Exchange::status)
        .containsExactly(412, 202);
    assertThat(labels("work")).containsEntry("tier", "api");
    assertThat(oke.pool("work").at("/nodeMetadata/kubelet-extra-args").asText())
        .doesNotContain("taints");
    assertThat(
            Text.of(
                Base64.getDecoder()
                    .decode(oke.pool("work").at("/nodeMetadata/user_data").asText())))
        .doesNotContain("taints");
    assertThat(oke.pool("work").at(SIZE).asInt()).isEqualTo(7);
    assertThat(pool.at("/status/live/heldBy").asText()).isEqualTo("Autoscaler");

    pool.edit("spec: {autoscaling: {minimum: 9}}");
    awaitReady(pool);
    assertThat(oke.pool("work").at(SIZE).asInt()).isEqualTo(9);

    pool.edit("spec: {machineType: VM.Standard.A1.Flex, oke: {ocpus: 4}}");
    assertThat(awaitReason(pool, "FixedFieldChanged").getMessage())
        .contains("spec.machineType", "spec.oke.ocpus");

    pool.delete();
    awaitGone(pool);
    assertThat(oke.pools("work")).isEmpty();
  }

  @Test
  void reportsAMissingTagNamespaceAndMovesTheRoleToAnother() {
    var pool = applyPool("host", "size: 1", "autoscaler: allowed, tagNamespace: scaling");
    assertThat(awaitReason(pool, "TagNamespaceMissing").getMessage())
        .contains("tag namespace scaling");
    tenancy.addTagNamespace("Scaling", "role");
    reconcile(pool);
    assertThat(awaitReason(pool, "TagNamespaceMissing").getMessage())
        .contains("no active key cluster_autoscaler");
    assertThat(oke.pools("host")).isEmpty();

    tenancy.addTagNamespace("Scaling", "Cluster_Autoscaler");
    reconcile(pool);
    assertThat(awaitReady(pool).getMessage()).doesNotContain("predate");

    pool.edit("spec: {oke: {tagNamespace: oke}}");
    assertThat(awaitReady(pool).getMessage())
        .contains("predate the label and tag oke.cluster_autoscaler=allowed", "oke-host-0");
    assertThat(oke.pool("host").at(NODE_TAGS))
        .hasToString("{\"oke\":{\"cluster_autoscaler\":\"allowed\"}}");
  }

  @Test
  void adoptsOnlyWhenAskedAndKeepsWhatOthersSet() {
    oke.addPool(MADE_ELSEWHERE);
    var mark = traffic.mark();
    var pool = applyPool("old", "size: 2", "autoscaler: managed");
    awaitReason(pool, "ForeignObject");
    pool.edit("spec: {adopt: true, mode: Plan}");
    awaitReason(pool, "ChangesPending");
    assertThat(pool.at("/status/plan").toString()).contains("oke.autoscaler", "managed");
    assertThat(traffic.since(mark, oci("UpdateNodePool"))).isEmpty();

    pool.edit("spec: {mode: Apply}");
    assertThat(awaitReady(pool).getMessage()).contains("2 of its nodes predate");
    assertThat(pool.at("/status/declaredSize").asText()).isEqualTo("2-2");
    assertThat(labels("old"))
        .isEqualTo(Map.of("oke.oraclecloud.com/pool.name", "old", ROLE, "managed"));
    assertThat(oke.pool("old").at("/freeformTags/state_id").asText()).isEqualTo("abc");
    assertThat(oke.pool("old").at(NODE_TAGS + "/oke/pool").asText()).isEqualTo("old");

    pool.edit("spec: {taints: [{key: gpu, effect: NoSchedule}]}");
    assertThat(awaitStalled(pool).getMessage()).contains("cloud-init script");
    assertThat(oke.pool("old").at("/nodeMetadata/user_data").asText())
        .isEqualTo("IyEvYmluL2Jhc2gK");

    oke.addPool(
        MADE_ELSEWHERE
            .replace("pool.name\", \"value\": \"old", "cluster_autoscaler\", \"value\": \"allowed")
            .replace("\"name\": \"old\"", "\"name\": \"host\""));
    assertThat(
            awaitReason(applyPool("host", "size: 2, adopt: true", ""), "UndeclaredValues")
                .getMessage())
        .contains("oke.autoscaler allowed");

    oke.addPool(MADE_ELSEWHERE.replace("\"name\": \"old\"", "\"name\": \"twin\""));
    oke.addPool(MADE_ELSEWHERE.replace("\"name\": \"old\"", "\"name\": \"twin\""));
    assertThat(awaitStalled(applyPool("twin", "size: 2, adopt: true", "")).getMessage())
        .contains("2 node pools called twin");
  }

  @Test
  void upgradesByCyclingAndReportsAFailedWorkRequest() {
    var pool = applyPool("work", "size: 2, kubernetesVersion: 1.33.1, maxSurge: 50%", "");
    awaitReady(pool);

    tenancy.failWork("Out of host capacity.");
    pool.edit("spec: {kubernetesVersion: '1.34', oke: {imageId: ocid1.image.oc1.iad.two}}");
    assertThat(awaitReason(pool, "PoolFailed").getMessage()).contains("Out of host capacity.");

    var refusal =
        traffic
            .on(oci("UpdateNodePool"))
            .times(1)
            .answer(new OciError(503, "ServiceUnavailable", "Try later").response());
    reconcile(pool);
    assertThat(refusal.hits()).isOne();
    awaitReason(pool, "PoolFailed");

    tenancy.failWork(null);
    reconcile(pool);
    assertThat(awaitReady(pool).getMessage()).doesNotContain("predate");
    var upgraded = oke.pool("work");
    assertThat(upgraded.at("/nodeSourceDetails/imageId").asText()).endsWith(".two");
    assertThat(upgraded.at("/nodePoolCyclingDetails/maximumSurge").asText()).isEqualTo("50%");
    assertThat(upgraded.path("nodes").findValuesAsText("kubernetesVersion"))
        .containsExactly("v1.34.1", "v1.34.1");

    pool.edit("spec: {labels: {tier: api}}");
    awaitReady(pool);
    assertThat(oke.pool("work").path("nodes")).isEqualTo(upgraded.path("nodes"));
  }

  @Test
  void makesAPoolOnceThroughALostReplyALaggingListAndAnEdit() {
    tenancy.lagPoolLists();
    tenancy.workTakes(Duration.ofMinutes(1));
    var lost = traffic.on(oci("CreateNodePool")).times(1).dropReply();
    var pool = applyPool("work", "size: 1", "");
    await("the first create", () -> lost.hits() == 1);
    reconcile(pool);
    reconcile(pool);
    tenancy.workTakes(Duration.ZERO);
    awaitReady(pool.edit("spec: {size: 2}"));
    assertThat(oke.pool("work").at(SIZE).asInt()).isEqualTo(2);

    oke.editPool(
        "work",
        it ->
            it.withObject("/nodes/1/nodeError")
                .put("code", "LimitExceeded")
                .put("message", "Out of cores."));
    reconcile(pool);
    assertThat(awaitReason(pool, "PoolFailed").getMessage())
        .contains("1 of its nodes", "Out of cores.");
  }

  @Test
  void neverTakesALostRightForAMissingPool() {
    var pool = applyPool("work", "size: 1, deletionPolicy: Delete", "");
    awaitReady(pool);
    var mark = traffic.mark();
    tenancy.deny("GetNodePool");
    reconcile(pool);
    assertThat(awaitReason(pool, "CloudAccessDenied").getMessage())
        .contains("manage cluster-node-pools");
    assertThat(traffic.since(mark, oci("CreateNodePool"))).isEmpty();

    tenancy.allowAll();
    oke.editPool("work", gone -> gone.put("lifecycleState", "DELETED"));
    reconcile(pool);
    awaitReady(pool);
    assertThat(oke.pools("work")).hasSize(1);
  }

  @Test
  void aPoolWithNoRoleNeedsNoTagAndOneWithARoleNamesThePolicyThatOkeLacks() {
    tenancy.forbidClustersToTag();

    awaitReady(applyPool("plain", "size: 1", "tagNamespace: absent"));
    var host = applyPool("host", "size: 1", "autoscaler: allowed");

    assertThat(oke.pool("plain").at(NODE_TAGS)).isEmpty();
    String statement =
        "Allow any-user to use tag-namespaces in tenancy where request.principal.type = 'cluster'";
    assertThat(awaitReason(host, "PoolFailed").getMessage()).contains(statement);
    assertThat(Path.of("deploy/rights/oci/node-pools.json")).content().contains(statement);
    awaitReady(host.edit("spec: {size: 0, oke: {autoscaler: disabled}}"));
    assertThat(oke.pool("host").at(NODE_TAGS + "/oke/cluster_autoscaler").asText())
        .isEqualTo("disabled");
  }

  @Test
  void podsGetTheirOwnNetworkSecurityGroups() {
    String network = "/nodeConfigDetails/nodePoolPodNetworkOptionDetails";
    var pool = applyPool("work", "size: 1", "maxPods: 20, nsgIds: [nodes]");
    assertThat(awaitReason(pool, "InvalidSpec").getMessage()).contains("spec.oke.podNsgIds");

    awaitReady(pool.edit("spec: {oke: {podNsgIds: [pods]}}"));
    assertThat(oke.pool("work").at(network + "/podNsgIds")).hasToString("[\"pods\"]");

    awaitReady(pool.edit("spec: {oke: {podNsgIds: [other]}}"));
    assertThat(oke.pool("work").at(network + "/podNsgIds")).hasToString("[\"other\"]");
    assertThat(oke.pool("work").at(network + "/maxPodsPerNode").asInt()).isEqualTo(20);
  }

  @Test
  void aPoolThatReplacesBootVolumesKeepsItsInstances() {
    var pool = applyPool("work", "size: 2, kubernetesVersion: 1.33.1", "");
    awaitReady(pool);
    oke.editPool(
        "work",
        it ->
            it.withObjectProperty("nodePoolCyclingDetails")
                .putArray("cycleModes")
                .add("BOOT_VOLUME_REPLACE"));
    var instances = oke.pool("work").path("nodes").findValuesAsText("id");

    awaitReady(pool.edit("spec: {kubernetesVersion: '1.34', maxSurge: 1}"));

    assertThat(oke.pool("work").path("nodes").findValuesAsText("kubernetesVersion"))
        .containsOnly("v1.34.1");
    assertThat(oke.pool("work").path("nodes").findValuesAsText("id")).isEqualTo(instances);
  }

  @Test
  void nodeTagsThatOkeHidesOrKeepsCauseNoFalseReportAndNoLoop() {
    tenancy.makeNodeTagsOpaque();
    var pool = applyPool("work", "size: 1", "autoscaler: allowed");
    assertThat(awaitReady(pool).getMessage()).doesNotContain("predate");
    var mark = traffic.mark();

    pool.edit("spec: {oke: {autoscaler: disabled}}");

    assertThat(awaitStalled(pool).getMessage()).contains("did not make the change", "definedTags");
    letPass(Duration.ofMinutes(30));
    assertThat(traffic.since(mark, oci("UpdateNodePool"))).hasSize(1);
  }

  @Test
  void refusesContradictoryRolesAtApply() {
    for (var role : List.of("allowed", "disabled")) {
      assertThatThrownBy(
              () -> applyPool("bad", "size: 1, autoscaling: {maximum: 3}", "autoscaler: " + role))
          .hasMessageContaining("cannot also host the autoscaler");
    }
    assertThatThrownBy(() -> applyPool("bad", "size: 1", "tagNamespace: \"a.b.value = 'x'}\""))
        .hasMessageContaining("tagNamespace");
  }

  private Map<String, String> labels(String pool) {
    return oke.pool(pool)
        .path("initialNodeLabels")
        .valueStream()
        .collect(
            Collectors.toMap(
                label -> label.path("key").asText(), label -> label.path("value").asText()));
  }
}
