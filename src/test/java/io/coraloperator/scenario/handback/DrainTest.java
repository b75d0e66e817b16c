package io.coraloperator.scenario.handback;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A disconnect drains Zoorik's Karpenter pools, with only the rights that are shipped. */
@SmallChart
class DrainTest extends SandboxTest {
  private final Target target = leaseTarget();
  private final Cluster cluster = new Cluster(target);
  private final Karpenter karpenter = new Karpenter(cluster);
  private final KubeObject pool = karpenter.addPool("spot");
  private KubeObject resource;

  @BeforeEach
  void connect() {
    resource = applyAgentOnlyCluster("prod", target);
    secret("prod-kubeconfig", Map.of("value", target.shippedRoleKubeconfig()));
    awaitReady(resource);
  }

  /** A workload whose one pod runs on that node while it can. */
  private KubeObject app(String kind, String name, String node, String more, String volumes) {
    var app =
        target.apply(
            """
        apiVersion: apps/v1
        kind: %1$s
        metadata: {name: %2$s}
        spec: {%4$s replicas: 1, selector: {matchLabels: {app: %2$s}}, template: {
          metadata: {labels: {app: %2$s}, annotations: {sandbox/preferred-node: %3$s}},
          spec: {containers: [{name: app, image: app}], volumes: [%5$s]}}}
        """
                .formatted(kind, name, node, more, volumes));
    await(name + " to run", () -> app.at("/status/readyReplicas").asInt() == 1);
    return app;
  }

  private String claim(String name, String key, String value) {
    cluster.put(
        """
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: %1$s}
        spec:
          accessModes: [ReadWriteOnce]
          capacity: {storage: 1Gi}
          csi: {driver: disks, volumeHandle: %1$s}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %2$s, operator: In, values: [%3$s]}]}]}}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: %1$s}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeName: %1$s}
        """
            .formatted(name, key, value));
    return "{name: data, persistentVolumeClaim: {claimName: %s}}".formatted(name);
  }

  private static boolean wasRestarted(KubeObject deployment) {
    return deployment
        .at("/spec/template/metadata/annotations")
        .has("kubectl.kubernetes.io/restartedAt");
  }

  private boolean isCordoned(String node) {
    return karpenter.node(node).at("/spec/unschedulable").asBoolean();
  }

  private void awaitWhileKarpenterWorks(String what, BooleanSupplier condition) {
    await(
        what,
        Duration.ofHours(1),
        () -> {
          karpenter.work(pool);
          return condition.getAsBoolean();
        });
  }

  private void awaitMessage(String text) {
    awaitWhileKarpenterWorks(
        text, () -> resource.condition("Ready").orElseThrow().getMessage().contains(text));
  }

  @Test
  void itIsPlannedAndSurvivesAKillAfterEveryWrite() {
    var web = app("Deployment", "web", "spot", "", "");
    var recreated = app("Deployment", "recreated", "spot", "strategy: {type: Recreate},", "");
    var zonal =
        app("Deployment", "zonal", "spot", "", claim("zonal", "topology.kubernetes.io/zone", "a"));
    var elsewhere = app("Deployment", "elsewhere", "node-1", "", "");
    var mark = traffic.mark();
    awaitReason(resource.edit("spec: {mode: Plan, agent: null}"), "ChangesPending");
    assertThat(plan(resource))
        .containsSubsequence(
            "Update Node spot",
            "Restart Deployment default/web",
            "Update NodePool spot",
            "Delete NodePool spot",
            "Delete EC2NodeClass zoorik-base",
            "Uninstall Helm release default/coral-agent");
    assertThat(writesSince(mark)).isEmpty();

    var kills =
        traffic
            .on(
                call ->
                    target.received(call)
                        && call.write()
                        && !call.subject().matches(".*(zoorik-agent|sh[.]helm).*|default/"))
            .after(operator()::kill);
    resource.confirmRemoval().edit("spec: {mode: Apply}");
    awaitAcrossKills(
        "the disconnect",
        () -> {
          karpenter.work(pool);
          return resource.finalizers().isEmpty();
        });

    assertThat(kills.hits()).isGreaterThan(6);
    assertThat(pool.exists()).isFalse();
    assertThat(cluster.get("karpenter.k8s.aws/v1", "EC2NodeClass", "zoorik-base").exists())
        .isFalse();
    assertThat(Stream.of(web, recreated, zonal, elsewhere).filter(DrainTest::wasRestarted))
        .containsExactly(web);
    assertThat(writesSince(mark))
        .filteredOn(call -> call.subject().equals("default/web"))
        .hasSize(1);
    assertThat(writesSince(mark)).noneMatch(call -> call.operation().contains("pods"));
  }

  @Test
  void aBudgetIsNeverForcedAndThePoolStaysUntilItsAppsRunAgain() {
    app("StatefulSet", "db", "spot", "", "");
    cluster.put(
        """
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: quorum}
        spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
        status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
        """);
    resource.delete();

    awaitMessage("pods left: 1, nodes left: 1");
    assertThat(pool.at("/metadata/annotations/coral.zoorik.com~1disconnect-apps").asText())
        .contains("\"kind\":\"StatefulSet\"", "\"name\":\"db\"");
    SandboxClock.advanceTo(SandboxClock.now().plus(Duration.ofMinutes(20)));
    assertThat(awaitReason(resource, "PoolsInUse").getMessage())
        .contains("Pod default/db-", "PodDisruptionBudget default/quorum");

    var held = target.workloads().holdRollouts();
    cluster.get("policy/v1", "PodDisruptionBudget", "quorum").delete();
    awaitMessage("pods left: 0, nodes left: 0, apps not yet running: 1");
    assertThat(pool.exists()).isTrue();
    held.close();
    awaitGone(resource);
    assertThat(pool.exists()).isFalse();
  }

  @Test
  void aPoolWithAPodThatCannotMoveIsLeftOpenAndTheOthersGo() {
    var held = Stream.of("bare", "host", "pinned").map(karpenter::addPool).toList();
    var bare =
        target.apply(
            "{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {nodeName: bare, containers: [{name: app, image: app}]}}");
    app("StatefulSet", "host", "host", "", "{name: data, hostPath: {path: /data}}");
    app("StatefulSet", "pinned", "pinned", "", claim("pinned", "kubernetes.io/hostname", "pinned"));
    resource.delete();

    awaitWhileKarpenterWorks("the free pool to go", () -> !pool.exists());
    assertThat(awaitReason(resource, "PoolsInUse").getMessage())
        .contains(
            "Pod default/bare has no controller", "has a hostPath volume", "the claim pinned");
    assertThat(held).allMatch(it -> Cluster.replicas(it) == 1 && !isCordoned(it.name()));
    assertThat(target.agentDeployment().exists()).isTrue();

    bare.annotate("cluster-autoscaler.kubernetes.io/safe-to-evict", "true");
    await("its pool to be emptied", () -> Cluster.replicas(held.getFirst()) == 0);
  }

  @Test
  void aDeploymentThatCannotMoveStopsTheDrainAndSoDoesCallingItOff() {
    var web = app("Deployment", "web", "spot", "", "");
    var held = target.workloads().holdRollouts();
    resource.confirmRemoval().edit("spec: {agent: null}");
    awaitMessage("Deployment default/web is starting pods elsewhere");
    assertThat(isCordoned("spot")).isTrue();

    SandboxClock.advanceTo(SandboxClock.now().plus(Duration.ofMinutes(21)));
    assertThat(awaitReason(resource, "PoolsInUse").getMessage())
        .contains("Deployment default/web waits for its Pod default/web-");
    var generation = web.at("/metadata/generation");
    letPass(Duration.ofSeconds(30));
    assertThat(isCordoned("spot")).isFalse();
    assertThat(Cluster.replicas(pool)).isOne();
    assertThat(web.at("/metadata/generation")).isEqualTo(generation);

    reconcile(resource);
    assertThat(isCordoned("spot")).isTrue();

    tokenSecret("prod-token");
    resource.edit("spec: {agent: %s}".formatted(agentSpec("prod-token")));
    held.close();
    awaitReady(resource);
    assertThat(isCordoned("spot")).isFalse();
    assertThat(pool.at("/metadata/annotations")).isEmpty();
  }

  @Test
  void aRevertOpensTheNodesBeforeThereIsANewToken() {
    app("Deployment", "web", "spot", "", "");
    var held = target.workloads().holdRollouts();
    resource.confirmRemoval().edit("spec: {agent: null}");
    awaitMessage("Deployment default/web is starting pods elsewhere");
    assertThat(isCordoned("spot")).isTrue();

    resource.edit("spec: {agent: %s}".formatted(agentSpec("prod-token")));

    awaitReason(resource, "TokenSpent");
    assertThat(isCordoned("spot")).isFalse();
    assertThat(pool.at("/metadata/annotations")).isEmpty();
    assertThat(Cluster.replicas(target.agentDeployment())).isZero();
    var mark = traffic.mark();
    reconcile(resource);
    assertThat(writesSince(mark)).isEmpty();
    held.close();
  }
}
