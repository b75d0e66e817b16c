package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.cli.Pipeline;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Taking over an agent that has no Helm release. */
class TakeOverTest extends AgentTest {
  private static final String ADOPT = "agent: {connectTokenSecretRef: null, adopt: true%s}";

  private Optional<String> credential;

  /** Applies the chart's objects as that manager, once {@code edit} has made them its own. */
  private void installWithoutHelm(
      String manager, String version, Predicate<ObjectNode> edit, String... values) {
    var rendered =
        target.helm(
            Stream.concat(
                    Stream.of(
                        "template",
                        "coral-agent",
                        agentChart().reference(),
                        "--version=" + version,
                        "--include-crds",
                        "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
                        "--set=connectToken.value=" + token),
                    Stream.of(values))
                .toArray(String[]::new));
    KubeObject.documents(rendered.substring(rendered.indexOf("---"))).stream()
        .map(ObjectNode.class::cast)
        .filter(edit)
        .forEach(object -> target.applyAs(manager, object.toString()));
    await("the agent to enrol", () -> target.agentCredential().isPresent());
    credential = target.agentCredential();
  }

  /** With no node daemon, a container of another name, and a label that the chart lacks. */
  private static boolean likeZoorikctl(ObjectNode object) {
    object.withObject("/metadata/labels").put("installed-by", "cli");
    if (object.at("/spec/template/spec/containers/0/name").asText().equals("agent")) {
      object.withObject("/spec/template/spec/containers/0").put("name", "zoorik-agent");
    }
    return !object.at("/metadata/name").asText().equals("zoorik-node")
        && !object.at("/metadata/namespace").asText().equals("zoorik-node");
  }

  private KubeObject leftOver(String manager, String name) {
    return target.applyAs(
        manager,
        "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: zoorik-agent, name: %s, labels: {app.kubernetes.io/part-of: zoorik-agent}}}"
            .formatted(name));
  }

  private void assertTakenOver() {
    assertThat(target.agentCredential()).isEqualTo(credential);
    assertThat(revisions()).containsOnlyOnce("deployed");
    assertThat(
            target.agentDeployment().at("/spec/template/spec/containers").findValuesAsText("image"))
        .hasSize(1);
    for (var object : List.of(target.agentDeployment(), config())) {
      assertThat(object.at("/metadata").toString())
          .contains("meta.helm.sh/release-name")
          .doesNotContain("installed-by", "zoorikctl", "argo");
    }
  }

  @Test
  void zoorikctlsAgentIsPlannedWholeAndKeepsItsCredentialAndRecords() {
    installWithoutHelm(
        "zoorikctl",
        "1.1.0",
        TakeOverTest::likeZoorikctl,
        "--set=clusterName=prod",
        "--set=agent.resources.limits.memory=1Gi");
    var former = leftOver("zoorikctl", "former");
    var agentsOwn = leftOver("zoorik-agent", "agents-own");
    var markers =
        inAgentNamespace("ConfigMap", "zoorik-rollout-markers")
            .editAs("zoorik-agent", "data: {web: marker}");
    secret("kubeconfig", Map.of("value", target.shippedRoleKubeconfig()));
    var mark = traffic.mark();

    var cluster = cluster("prod", ADOPT.formatted(""));
    assertThat(awaitReason(cluster, "UndeclaredValues").getMessage())
        .contains(": clusterName, agent.resources.limits.memory.");
    assertThat(cluster.finalizers()).isEmpty();

    awaitReason(
        cluster.edit(
            "spec: {mode: Plan, agent: {values: {clusterName: prod, agent: {resources: {limits: {memory: 1Gi}}}}}}"),
        "ChangesPending");
    assertThat(plan(cluster))
        .containsExactly(
            "Update Coral's agent, installed by zoorikctl",
            "Install Helm release default/coral-agent",
            "Delete ConfigMap zoorik-agent/former");
    assertThat(plannedObjects(cluster))
        .contains(
            "Create DaemonSet zoorik-node/zoorik-node",
            "Update Deployment zoorik-agent/zoorik-agent");
    assertThat(cluster.at("/status/plan").toString())
        .contains(
            "1.0.0 (a downgrade)",
            "privileged",
            "metadata.labels.installed-by",
            "containers[zoorik-agent]")
        .doesNotContain("data.web");
    assertThat(writesSince(mark)).isEmpty();

    awaitReady(cluster.edit("spec: {mode: Apply}"));
    assertTakenOver();
    assertThat(former.exists()).isFalse();
    assertThat(agentsOwn.exists()).isTrue();
    assertThat(markers.at("/data/web").asText()).isEqualTo("marker");
    assertThat(everythingShown(cluster)).doesNotContain(token);

    mark = traffic.mark();
    reconcile(cluster.editStatus("status: null"));
    awaitReady(cluster);
    assertThat(writesSince(mark)).isEmpty();

    cluster.delete();
    awaitGone(cluster);
    assertThat(sandbox.controlPlane().isConnected(credential.orElseThrow())).isFalse();
    assertThat(revisions()).isEmpty();
  }

  @Test
  @SmallChart
  void argosAgentAtItsOwnVersionIsNotEvenRestarted() {
    target.kubectl("create", "namespace", "zoorik-agent");
    target.kubectl(
        "create",
        "secret",
        "generic",
        "from-vault",
        "--namespace=zoorik-agent",
        "--from-literal=bootstrap-token=" + token);
    var rendered =
        target.helm(
            "template",
            "coral-agent",
            agentChart().reference(),
            "--version=" + agentChart().version(),
            "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
            "--set=connectToken.existingSecret=from-vault");
    var tracked = KubeObject.documents(rendered.substring(rendered.indexOf("---")));
    tracked.forEach(
        object ->
            object
                .withObject("/metadata/annotations")
                .put("argocd.argoproj.io/tracking-id", "coral"));
    target.kubectl(
        "apply",
        "--field-manager=argocd-controller",
        "-f",
        sandbox
            .workspace()
            .write(
                namespace + "-argo.json",
                Json.tree(Map.of("apiVersion", "v1", "kind", "List", "items", tracked)).toString())
            .toString());
    await("the agent to enrol", () -> target.agentCredential().isPresent());
    credential = target.agentCredential();

    var cluster = cluster("prod", "mode: Plan, " + ADOPT.formatted(""));
    awaitReason(cluster, "ChangesPending");
    assertThat(cluster.at("/status/plan").findValuesAsText("path"))
        .noneMatch(path -> path.startsWith("spec."));
    awaitReady(cluster.edit("spec: {mode: Apply}"));

    assertTakenOver();
    assertThat(target.agentPodHistory()).hasSize(1);
  }

  @Test
  @SmallChart
  void whatCannotWorkIsRefusedAndAFailureLeavesTheAgentRunning() {
    installWithoutHelm(
        "zoorikctl",
        agentChart().version(),
        object -> {
          if (object.path("kind").asText().equals("Deployment")) {
            Stream.of("/spec/selector/matchLabels", "/spec/template/metadata/labels")
                .forEach(labels -> object.withObject(labels).put("tier", "agent"));
          }
          return true;
        });
    var mark = traffic.mark();
    var cluster = cluster("prod", ADOPT.formatted(""));
    assertThat(awaitReason(cluster, "HelmFailed").getMessage()).contains("selector", "immutable");
    assertThat(
            awaitReason(
                    cluster.edit("spec: {agent: {controlPlaneUrl: 'https://127.0.0.1:1'}}"),
                    "UndeclaredValues")
                .getMessage())
        .contains("another control plane");
    var bootstrap = inAgentNamespace("Secret", "zoorik-agent-bootstrap");
    bootstrap.delete();
    awaitReason(
        cluster.edit(
            "spec: {agent: {controlPlaneUrl: '%s'}}".formatted(sandbox.controlPlane().url())),
        "TokenRequired");
    assertThat(writesSince(mark)).isEmpty();

    target.agentDeployment().delete();
    installWithoutHelm("zoorikctl", agentChart().version(), _ -> true);
    var former = leftOver("zoorikctl", "former");
    var pod =
        awaitValue(
                "the agent's pod",
                () -> target.agentPods().stream().filter(Readiness::isPodReady).findFirst())
            .getMetadata()
            .getName();
    awaitReason(cluster.edit("spec: {agent: {values: {image: {tag: broken}}}}"), "RolloutFailed");
    cluster.delete();
    awaitGone(cluster);

    assertThat(target.agentPods())
        .filteredOn(Readiness::isPodReady)
        .extracting(it -> it.getMetadata().getName())
        .containsExactly(pod);
    assertThat(former.exists()).isTrue();
    readyCluster(ADOPT.formatted(""));
    assertTakenOver();
    assertThat(former.exists()).isFalse();
  }

  /** Each start of the operator gets one write further than the last. */
  @Test
  @SmallChart
  void itSurvivesAKillAfterEveryWrite() {
    installWithoutHelm("zoorikctl", agentChart().version(), TakeOverTest::likeZoorikctl);
    var former = leftOver("zoorikctl", "former");
    var struck = ConcurrentHashMap.<String>newKeySet();
    traffic
        .on(
            call ->
                target.received(call)
                    && call.write()
                    && struck.add(
                        call.operation()
                            + call.subject().replaceFirst("[.]v[0-9]+$", "")
                            + isHelms(call)))
        .after(operator()::kill);

    var cluster = cluster("prod", ADOPT.formatted(""));
    awaitAcrossKills(
        "the take-over",
        () -> {
          assertThat(target.agentPods()).anyMatch(Readiness::isPodReady);
          return cluster
              .condition("Ready")
              .filter(ready -> ready.getStatus().equals("True"))
              .isPresent();
        });

    assertThat(struck).hasSizeGreaterThan(14);
    assertTakenOver();
    assertThat(former.exists()).isFalse();
  }

  /** Helm patches the objects that the operator has patched before it. */
  private boolean isHelms(Call call) {
    return !call.subject().contains("sh.helm") && !revisions().isEmpty();
  }

  @Test
  @SmallChart
  void aPullRequestsPlanDoesNotRehearseIt() {
    installWithoutHelm("zoorikctl", agentChart().version(), _ -> true);
    secret("values", Map.of("values.yaml", "clusterName: canary-7f3a9c41"));
    var spec = "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("token");
    var values = "agent: {valuesFrom: [{kind: Secret, name: values}]}";
    awaitReason(cluster("prod", values), "ManagedElsewhere");
    var mark = traffic.mark();
    int earlierRuns = operator().helmRuns().size();

    var run =
        new Pipeline(sandbox, namespace)
            .plan(
                List.of(manifest("CoralCluster", "prod", spec, values, ADOPT.formatted(""))),
                "-o=json");

    assertThat(run.out() + run.err())
        .contains("has to be rehearsed with the real values")
        .doesNotContain("canary-7f3a9c41", token);
    assertThat(operator().helmRuns().stream().skip(earlierRuns))
        .noneMatch(line -> line.contains("--take-ownership"));
    assertThat(writesSince(mark)).isEmpty();
  }
}
