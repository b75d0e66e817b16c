package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.kube.KubeObject;
import org.junit.jupiter.api.Test;

class AgentDriftTest extends AgentTest {
  private KubeObject webhooks() {
    return target.object(
        "admissionregistration.k8s.io/v1",
        "MutatingWebhookConfiguration",
        "",
        "zoorik-agent-webhook");
  }

  @Test
  void repairsObjectsWithoutHelmAndSaysWhatHadChanged() {
    var cluster = readyCluster("");
    var helmRuns = operator().helmRunsButPulls();
    var role = target.object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "zoorik-agent");
    var rules = role.at("/rules");
    var service = inAgentNamespace("Service", "zoorik-agent-webhook");

    service.delete();
    role.edit(
        "rules: [%s, {apiGroups: ['*'], resources: ['*'], verbs: ['*']}]".formatted(rules.get(0)));
    target.kubectl(
        "set",
        "image",
        "--namespace=zoorik-agent",
        "deployment/zoorik-agent",
        "agent=other/agent:1");
    config().edit("{data: {clusterName: by-hand, added: stays}}");
    reconcile(cluster);

    assertThat(service.at("/metadata/managedFields").findValuesAsText("manager"))
        .containsExactly("helm");
    assertThat(role.at("/rules")).isEqualTo(rules);
    assertThat(config().at("/data/clusterName").asText()).isEmpty();
    assertThat(config().at("/data/added").asText()).isEqualTo("stays");
    awaitEvent(cluster, "DriftRepaired", "Created Service zoorik-agent/zoorik-agent-webhook");
    awaitEvent(
        cluster,
        "DriftRepaired",
        "containers[agent].image: other/agent:1 -> ghcr.io/getzoorik/coral/agent:");
    assertThat(operator().helmRunsButPulls()).isEqualTo(helmRuns);
    awaitReady(cluster.edit("spec: {agent: {chart: {version: 1.1.0}}}"));
  }

  @Test
  void leavesWhatTheAgentWritesAtRunTime() {
    var cluster = readyCluster("");
    await(
        "the agent's own writes", () -> webhooks().at("/webhooks/0/clientConfig").has("caBundle"));
    var written = webhooks().at("/webhooks");
    var tls = inAgentNamespace("Secret", "zoorik-agent-webhook-tls");
    var certificate = tls.at("/data");

    target.kubectl(
        "patch",
        "mutatingwebhookconfiguration",
        "zoorik-agent-webhook",
        "--type=json",
        "--patch=[{\"op\":\"replace\",\"path\":\"/webhooks/0/failurePolicy\",\"value\":\"Fail\"}]");
    tls.edit("metadata: {labels: {app.kubernetes.io/part-of: null}}");
    reconcile(cluster);

    assertThat(webhooks().at("/webhooks")).isEqualTo(written);
    assertThat(tls.at("/metadata/labels").has("app.kubernetes.io/part-of")).isTrue();
    assertThat(tls.at("/data")).isNotEmpty().isEqualTo(certificate);
  }

  @Test
  void checksEachIntervalUnasked() {
    readyCluster("interval: 10s");

    config().delete();

    await("the ConfigMap to be back", config()::exists);
  }

  @Test
  void anAgentScaledToZeroIsReportedNotRestarted() {
    var cluster = readyCluster("");
    target.agentDeployment().edit("spec: {replicas: 0, minReadySeconds: 5}");

    cluster.edit("spec: {agent: {chart: {version: 1.1.0}}}");

    assertThat(awaitReason(cluster, "AgentScaledToZero").getMessage()).contains("--replicas=1");
    assertThat(target.agentDeployment().at("/spec/minReadySeconds").asInt()).isEqualTo(120);
    assertThat(target.agentDeployment().at("/spec/replicas").asInt()).isZero();
    assertThat(revisions()).hasSize(1);
  }
}
