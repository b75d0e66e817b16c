package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.registry.Repository;
import io.coraloperator.scenario.rights.Rights;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The cluster autoscaler on OKE, with its pools, dynamic group and policy. */
class OkeAutoscalerTest extends OkeSandboxTest {
  private static final String SCALES = "manage cluster-node-pools";
  private static final String INSTANCE_POOL = "ocid1.instancepool.oc1.iad.one";

  @BeforeEach
  void declareCluster() {
    awaitReady(applyCluster());
  }

  @Test
  void followsThePoolsAtOnceAndGivesRightsToTheHostsAlone() {
    var addon = applyAutoscaler("");
    assertThat(awaitReason(addon, "NoHostingPool").getMessage()).contains("allowed");
    assertThat(tenancy.iam().groups().all()).isEmpty();

    traffic.on(oci("CreatePolicy")).times(1).dropReply();
    awaitReady(applyPool("host", "size: 1", "autoscaler: allowed"));
    assertThat(awaitReady(addon).getMessage()).contains("runs no pod");

    // No reconcile is asked of the add-on below, and its interval is ten minutes.
    var blue = applyPool("blue", "autoscaling: {minimum: 1, maximum: 5}", "");
    var green = applyPool("green", "size: 2, deletionPolicy: Delete", "autoscaler: managed");
    awaitReady(blue);
    awaitReady(green);
    awaitNodes("1:5:" + id("blue"), "2:2:" + id("green"));
    assertThat(pod().at("/nodeSelector/oke.oraclecloud.com~1cluster_autoscaler").asText())
        .isEqualTo("allowed");
    assertThat(arguments())
        .contains(
            "--cloud-provider=oci",
            "--balancing-ignore-label=hostname",
            "--balancing-ignore-label=displayName");
    assertThat(environment())
        .containsEntry("OCI_USE_INSTANCE_PRINCIPAL", "true")
        .containsEntry("OCI_REGION", "us-ashburn-1");
    assertThat(tenancy.iam().policies().all()).hasSize(1);
    assertThat(tenancy.iam().rightsOfNode(node("host")))
        .contains(SCALES)
        .doesNotContain("manage volume-family");
    assertThat(tenancy.iam().rightsOfNode(node("blue"))).isEmpty();

    awaitReady(addon);
    var mark = traffic.mark();
    awaitReason(blue.edit("spec: {mode: Plan, autoscaling: {maximum: 9}}"), "ChangesPending");
    green.editStatus("status: null");
    reconcile(addon);
    assertThat(writesSince(mark)).isEmpty();

    blue.edit("spec: {mode: Apply}");
    green.delete();
    awaitNodes("1:9:" + id("blue"));

    var rule = tenancy.iam().groups().all().getFirst().path("matchingRule");
    tenancy
        .iam()
        .groups()
        .edit(
            group ->
                group.put(
                    "matchingRule",
                    "ALL {instance.compartment.id = '%s'}".formatted(tenancy.compartment())));
    tenancy.iam().policies().edit(policy -> policy.withArrayProperty("statements").remove(0));
    reconcile(addon);
    awaitReady(addon);
    assertThat(tenancy.iam().groups().all().getFirst().path("matchingRule")).isEqualTo(rule);
    assertThat(tenancy.iam().rightsOfNode(node("host"))).contains(SCALES);

    addon.delete();
    awaitGone(addon);
    assertThat(deployment().exists()).isFalse();
    assertThat(tenancy.iam().groups().all()).isEmpty();
    assertThat(tenancy.iam().policies().all()).isEmpty();
  }

  @Test
  void scalesInstancePoolsAndMovesToWorkloadIdentity() {
    awaitReady(applyPool("host", "size: 1", "autoscaler: allowed"));
    var start = traffic.mark();
    var addon =
        applyAutoscaler(
            "instancePools: [{id: %s, minimum: 0, maximum: 4}]".formatted(INSTANCE_POOL));
    awaitReady(addon);
    awaitNodes("0:4:" + INSTANCE_POOL);
    assertThat(tenancy.iam().rightsOfNode(node("host")))
        .contains("manage compute-management-family")
        .doesNotContain(SCALES);

    awaitReady(addon.edit("spec: {clusterAutoscaler: {oke: {identity: WorkloadIdentity}}}"));
    assertThat(environment())
        .containsEntry("OCI_USE_WORKLOAD_IDENTITY", "true")
        .doesNotContainKey("OCI_USE_INSTANCE_PRINCIPAL");
    assertThat(
            tenancy
                .iam()
                .rightsOfWorkload(oke, "scaling", pod().path("serviceAccountName").asText()))
        .contains("manage compute-management-family");
    assertThat(tenancy.iam().rightsOfWorkload(oke, "default", "cluster-autoscaler")).isEmpty();
    assertThat(tenancy.iam().rightsOfNode(node("host"))).isEmpty();
    assertThat(tenancy.iam().groups().all()).isEmpty();

    Rights.assertEnough(traffic, start, "oci", "cluster", "autoscaler");

    // The policy outlives its cluster, and is found again with nothing remembered.
    oke.delete();
    account.edit("spec: {oci: {endpoint: '%s/'}}".formatted(sandbox.oci().endpoint()));
    addon.delete();
    await("a first not-found", () -> addon.status().has("clusterNotFoundSince"));

    awaitGone(addon);
    assertThat(tenancy.iam().policies().all()).isEmpty();
  }

  @Test
  void grantsNothingPastTheAccountsBoundaryOrToTheWrongNodes() {
    oke.makeBasic();
    account.edit("spec: {allowedClusters: [%s]}".formatted(oke.id()));
    var host = applyPool("host", "size: 1", "autoscaler: allowed");
    var addon = applyAutoscaler("identity: WorkloadIdentity");
    assertThat(List.of(host, addon))
        .allSatisfy(
            refused ->
                assertThat(awaitReason(refused, "AccountNotAllowed").getMessage())
                    .contains("autoscalerCompartments"));

    account.edit("spec: {oci: {autoscalerCompartments: [%s]}}".formatted(tenancy.compartment()));
    awaitReason(addon, "WorkloadIdentityDisabled");
    awaitReady(host);
    addon.edit(
        "spec: {clusterAutoscaler: {oke: {identity: InstancePrincipal, tagNamespace: other}}}");
    assertThat(awaitReason(addon, "NoHostingPool").getMessage())
        .contains("other.cluster_autoscaler=allowed");
    assertThat(tenancy.iam().groups().all()).isEmpty();

    awaitReady(addon.edit("spec: {clusterAutoscaler: {oke: {tagNamespace: oke}}}"));
    tenancy.iam().policies().edit(policy -> policy.putObject("freeformTags"));
    reconcile(addon);
    assertThat(awaitReason(addon, "ForeignObject").getMessage())
        .contains("Policy coral-autoscaler-");
    addon.delete();
    awaitGone(addon);
    assertThat(tenancy.iam().policies().all()).hasSize(1);

    for (var bad :
        List.of(
            "tagNamespace: \"x'} ANY {\"",
            "instancePools: [{id: ocid1.nodepool.oc1.iad.a, minimum: 0, maximum: 1}]",
            "instancePools: [{id: %s, minimum: 2, maximum: 1}]".formatted(INSTANCE_POOL))) {
      assertThatThrownBy(() -> applyAutoscaler(bad))
          .hasMessageContaining("spec.clusterAutoscaler.oke");
    }
  }

  private KubeObject applyAutoscaler(String okeSpec) {
    return apply(
        """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralAddon
        metadata: {name: autoscaler}
        spec:
          clusterRef: {name: prod}
          chart: {repository: '%s', version: 9.59.0}
          release: {namespace: scaling}
          values: {fullnameOverride: cluster-autoscaler}
          clusterAutoscaler: {oke: {%s}}
        """
            .formatted(charts().httpsUrl(), okeSpec));
  }

  /** The stand-in, or the real chart where CORAL_UPSTREAM_CHARTS has it. */
  private static Repository charts() {
    var registry = sandbox.registry();
    return Optional.ofNullable(System.getenv("CORAL_UPSTREAM_CHARTS"))
        .map(
            folder ->
                registry
                    .newRepository()
                    .add(registry.pack(Path.of(folder, "cluster-autoscaler"), "9.59.0", "1.35.0")))
        .orElseGet(registry::services);
  }

  private void awaitNodes(String... groups) {
    var wanted = Stream.of(groups).map(group -> "--nodes=" + group).sorted().toList();
    await(
        "the arguments " + wanted,
        () ->
            deployment().exists()
                && arguments().stream()
                    .filter(argument -> argument.startsWith("--nodes"))
                    .sorted()
                    .toList()
                    .equals(wanted));
  }

  private KubeObject deployment() {
    return target.object("apps/v1", "Deployment", "scaling", "cluster-autoscaler");
  }

  private JsonNode pod() {
    return deployment().at("/spec/template/spec");
  }

  private List<String> arguments() {
    return pod().at("/containers/0/command").valueStream().map(JsonNode::asText).toList();
  }

  private Map<String, String> environment() {
    return pod()
        .at("/containers/0/env")
        .valueStream()
        .collect(Collectors.toMap(it -> it.path("name").asText(), it -> it.path("value").asText()));
  }

  private String id(String pool) {
    return oke.pool(pool).path("id").asText();
  }

  private JsonNode node(String pool) {
    return oke.pool(pool).at("/nodes/0");
  }

  @Test
  void adoptedInstancePoolsHostItAndAreScaledByIt() {
    var hosts = tenancy.instancePools.add("hosts", 1);
    var work = tenancy.instancePools.add("work", 7);
    var start = traffic.mark();
    var spec = "clusterRef: {name: prod}, name: %s, oke: {instancePoolId: %s}";
    var host =
        applyCoral(
            "CoralNodePool",
            "hosts",
            spec.formatted("hosts", hosts.get("id")),
            "size: 2, oke: {autoscaler: allowed}");
    awaitReason(host, "ForeignObject");
    awaitReady(host.edit("spec: {adopt: true}"));
    var scaled =
        applyCoral(
            "CoralNodePool",
            "work",
            spec.formatted("work", work.get("id")),
            "adopt: true, deletionPolicy: Delete, autoscaling: {minimum: 1, maximum: 9}");
    awaitReady(scaled);
    Rights.assertEnough(traffic, start, "oci", "cluster", "node-pools", "instance-pools");
    assertThat(List.of(hosts.path("size").asInt(), work.path("size").asInt()))
        .containsExactly(2, 7);
    assertThat(hosts.at("/definedTags/oke/cluster_autoscaler").asText()).isEqualTo("allowed");

    awaitReady(applyAutoscaler(""));
    awaitNodes("1:9:" + work.path("id").asText());

    var missing =
        applyCoral("CoralNodePool", "missing", spec.formatted("missing", INSTANCE_POOL), "size: 1");
    assertThat(awaitReason(missing, "InvalidSpec").getMessage()).contains("creates none");
    scaled.delete();
    awaitGone(scaled);
    assertThat(work.path("lifecycleState").asText()).isEqualTo("TERMINATED");
  }
}
