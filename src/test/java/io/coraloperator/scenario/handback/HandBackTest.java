package io.coraloperator.scenario.handback;

import static io.coraloperator.scenario.handback.Cluster.replicas;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.fabric8.kubernetes.api.model.Event;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A disconnect gives back all that the agent changed inside the cluster. */
class HandBackTest extends SandboxTest {
  private final Target target = leaseTarget();
  private final Cluster cluster = new Cluster(target);
  private KubeObject resource;

  static Stream<Row> rows() {
    return Stream.concat(Stream.of(AutoscalerRows.values()), Stream.of(WorkloadRows.values()));
  }

  @BeforeEach
  void connect() {
    resource = applyAgentOnlyCluster("prod", target);
    awaitReady(resource);
  }

  @ParameterizedTest
  @MethodSource("rows")
  void undoes(Row row) {
    row.arrange(cluster);

    resource.delete();

    awaitGone(resource);
    row.verify(cluster);
  }

  @Test
  void removesWhatCouldActBeforeItUndoesAnything() {
    WorkloadRows.RESTORE_CLAIMS.arrange(cluster);
    cluster.put(
        """
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: 'zoorik:made at run time', labels: {app.kubernetes.io/part-of: zoorik-agent}}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: zoorik-viewers}
        """);
    var mark = traffic.mark();

    resource.confirmRemoval().edit("spec: {agent: null}");

    awaitReady(resource);
    var writes =
        writesSince(mark).stream().map(call -> call.operation() + " " + call.subject()).toList();
    assertThat(writes)
        .containsSubsequence(
            "DELETE mutatingwebhookconfigurations zoorik-agent-webhook",
            "PATCH deployments zoorik-agent/zoorik-agent-webhook",
            "DELETE clusterrolebindings zoorik-agent",
            "DELETE clusterroles zoorik:made at run time",
            "DELETE rolebindings kube-system/zoorik-agent",
            "DELETE roles kube-system/zoorik-agent",
            "DELETE validatingadmissionpolicybindings zoorik-agent-release",
            "DELETE validatingadmissionpolicies zoorik-agent-release",
            "DELETE namespaces zoorik-node",
            "PATCH deployments default/claimed",
            "DELETE customresourcedefinitions recommendations.coral.zoorik.com",
            "DELETE customresourcedefinitions actionrequests.coral.zoorik.com",
            "DELETE roles zoorik-agent/zoorik-agent")
        .noneMatch(write -> write.contains("zoorik-viewers"));
  }

  @Test
  void plansTheVeryChangesThatItThenMakesWithinTheShippedRole() {
    secret("prod-kubeconfig", Map.of("value", target.shippedRoleKubeconfig()));
    rows().forEach(row -> row.arrange(cluster));
    var mark = traffic.mark();

    resource.edit("spec: {mode: Plan, agent: null}");

    awaitReason(resource, "ChangesPending");
    assertThat(writesSince(mark)).isEmpty();
    var plan = resource.at("/status/plan").valueStream().toList();
    assertThat(plan)
        .contains(
            Cluster.yaml(
                "{action: Update, object: Deployment default/surged, fields: [{path: spec.replicas, from: '3', to: '2'}]}"));

    resource.edit("spec: {mode: Apply}");

    awaitReady(resource);
    rows().forEach(row -> row.verify(cluster));
    var planned = inDefault(plan.stream().map(change -> change.path("object").asText()));
    await(
        "an event for each planned change, and no other",
        () ->
            inDefault(
                    resource.events().stream()
                        .filter(it -> it.getReason().matches("Updated|Deleted|Uninstalled"))
                        .map(Event::getMessage))
                .equals(planned));
  }

  private static List<String> inDefault(Stream<String> texts) {
    return texts
        .flatMap(
            text ->
                Stream.of(text.split(" ", -1)).filter(word -> word.startsWith("default/")).limit(1))
        .sorted()
        .toList();
  }

  @Test
  void resumesAfterEveryWrite() {
    rows().forEach(row -> row.arrange(cluster));
    var lastWriteSeen = new AtomicBoolean();
    var lostReplies =
        traffic
            .on(
                call ->
                    target.received(call)
                        && call.write()
                        && !lastWriteSeen.compareAndExchange(
                            false, call.subject().equals("actionrequests.coral.zoorik.com")))
            .dropReply();

    resource.confirmRemoval().edit("spec: {agent: null}");

    await("the hand-back's last write", Duration.ofDays(1), lastWriteSeen::get);
    letPass(Duration.ofMinutes(11));
    awaitReady(resource);
    rows().forEach(row -> row.verify(cluster));
    assertThat(lostReplies.hits()).isGreaterThan(50);
  }

  @Test
  void keepsAChangeMadeWhileItWorks() {
    cluster.workload("Deployment", "web", 3, "{}");
    WorkloadRows.marker(cluster, "Deployment", "web", 2);
    traffic
        .on(
            call ->
                call.is("kubernetes", "PATCH deployments/scale")
                    && call.subject().equals("default/web"))
        .times(1)
        .before(() -> cluster.deployment("web").edit("spec: {replicas: 6}"));

    resource.delete();

    awaitGone(resource);
    assertThat(replicas(cluster.deployment("web"))).isEqualTo(6);
  }

  @Test
  void leavesTheDeletionCostUntilTheExtraPodHasGoneOrTimeIsUp() {
    cluster.workload("StatefulSet", "db", 2, "{}");
    WorkloadRows.pod(cluster, "db-0", "db", "0");
    WorkloadRows.pod(cluster, "db-1", "db", "-1000");
    WorkloadRows.marker(cluster, "StatefulSet", "db", 1);

    resource.delete();

    awaitMessage("shedding");
    assertThat(replicas(cluster.get("apps/v1", "StatefulSet", "db"))).isEqualTo(1);
    assertThat(WorkloadRows.deletionCost(cluster, "db-1")).isEqualTo("-1000");

    awaitGone(resource);
    assertThat(WorkloadRows.deletionCost(cluster, "db-1")).isEmpty();
  }

  @Test
  void saysWhatItLeaves() {
    cluster.workload("Deployment", "autoscaler", 0, "{Z/replicas-before-karpenter: two}");

    resource.delete();

    await(
        "an event that names it",
        () ->
            resource.events().stream()
                .anyMatch(
                    it ->
                        it.getMessage()
                            .contains("Deployment default/autoscaler: it stays at 0 replicas")));
  }

  @Test
  void waitsForTheNodeDaemonToGo() {
    WorkloadRows.NODES.arrange(cluster);
    var held =
        target.apply(
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: slow, namespace: zoorik-node, finalizers: [example.com/slow]}}");

    resource.delete();

    awaitMessage("zoorik-node is terminating");
    assertThat(cluster.get("v1", "Node", "draining").at("/spec/unschedulable").asBoolean())
        .isTrue();
    held.edit("metadata: {finalizers: null}");
    awaitGone(resource);
    WorkloadRows.NODES.verify(cluster);
  }

  @Test
  void readsPastTheFirstPage() {
    IntStream.rangeClosed(1, 200)
        .forEach(
            it ->
                target.apply("{apiVersion: v1, kind: Node, metadata: {name: a-%d}}".formatted(it)));
    WorkloadRows.NODES.arrange(cluster);

    resource.delete();

    awaitGone(resource);
    WorkloadRows.NODES.verify(cluster);
  }

  @Test
  void namesTheCureForARecordThatTheClusterRejects() {
    var hpa =
        AutoscalerRows.hpa(
            cluster,
            "web",
            "{annotations: {Z/hpa-conversion-original: '[{\"type\":\"Moon\"}]'}}",
            1,
            2);
    hpa.editAs(
        "zoorik-hpa",
        "spec: {metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 1}}}]}");

    resource.delete();

    assertThat(awaitReason(resource, "ClusterRejected").getMessage())
        .contains("annotations of HorizontalPodAutoscaler default/web");
    hpa.edit("metadata: {annotations: null}");
    awaitGone(resource);
  }

  private void awaitMessage(String text) {
    awaitCondition(resource, "a message with " + text, it -> it.getMessage().contains(text));
  }
}
