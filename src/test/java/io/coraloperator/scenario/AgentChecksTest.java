package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import org.junit.jupiter.api.Test;

/** What Zoorik's own installer checks, before and after an install. */
@SmallChart
class AgentChecksTest extends AgentTest {
  private Traffic.Fault answer(String operation, String json) {
    return traffic
        .on(
            call ->
                target.received(call)
                    && call.operation().equals(operation)
                    && call.subject().isEmpty())
        .answer(Response.json(200, json));
  }

  private Traffic.Fault pods(int count) {
    return answer(
        "GET pods",
        "{\"items\": [{}], \"metadata\": {\"remainingItemCount\": %d}}".formatted(count - 1));
  }

  private String memoryLimit() {
    return target
        .agentDeployment()
        .at("/spec/template/spec/containers/0/resources/limits/memory")
        .asText();
  }

  @Test
  void anUnsupportedClusterGetsNothingAndARunningAgentIsNotJudged() {
    var mark = traffic.mark();
    var old = answer("GET /version", "{\"gitVersion\": \"v1.29.9-eks-1\"}");
    var cluster = cluster("prod", "");
    assertThat(awaitReason(cluster, "UnsupportedCluster").getMessage()).contains("v1.29.9", "1.30");
    target.node().edit("metadata: {labels: {kubernetes.io/arch: s390x}}");
    old.close();
    awaitCondition(
        cluster, "the nodes' architecture", it -> it.getMessage().contains("amd64 or arm64"));
    assertThat(writesSince(mark)).isEmpty();

    target.node().edit("metadata: {labels: {kubernetes.io/arch: arm64}}");
    awaitReady(cluster);
    target.node().edit("metadata: {labels: {kubernetes.io/arch: s390x}}");
    var grown = pods(30_000);
    awaitReady(cluster.edit("spec: {agent: {values: {clusterName: prod}}}"));
    assertThat(grown.hits()).isZero();
    assertThat(memoryLimit()).isEqualTo("512Mi");
  }

  @Test
  void aNewAgentIsFittedToItsClusterAndStaysSoUnlessTheManifestSpeaks() {
    var large = pods(5_001);
    var openShift =
        answer(
            "GET /apis/security.openshift.io/v1",
            "{\"resources\": [{\"name\": \"securitycontextconstraints\", \"kind\": \"SecurityContextConstraints\"}]}");
    var cluster = readyCluster("");
    assertThat(memoryLimit()).isEqualTo("1Gi");
    assertThat(helmValues().at("/webhook/resources/limits/memory").asText()).isEqualTo("512Mi");
    assertThat(target.agentDeployment().at("/spec/template/spec/securityContext").has("runAsUser"))
        .isFalse();

    large.close();
    openShift.close();
    reconcile(cluster.editStatus("status: null"));
    assertThat(revisions()).hasSize(1);

    awaitReady(
        cluster.edit("spec: {agent: {values: {agent: {resources: {limits: {memory: 300Mi}}}}}}"));
    assertThat(memoryLimit()).isEqualTo("300Mi");
    assertThat(helmValues().path("openshift").asBoolean()).isTrue();
  }

  @Test
  void aChangeOfConfigurationRestartsTheAgentOnceAndNoOtherChangeDoes() {
    var cluster = readyCluster("");
    awaitReady(cluster.edit("spec: {agent: {values: {agentEnv: {PROXY: a}}}}"));
    assertThat(target.agentPodHistory()).hasSize(2);
    awaitReady(cluster.edit("spec: {agent: {values: {scrapeIntervalSeconds: 30}}}"));
    reconcile(cluster);
    assertThat(target.agentPodHistory()).hasSize(2);
    awaitReady(
        cluster.edit(
            "spec: {agent: {controlPlaneUrl: '%s/coral'}}"
                .formatted(sandbox.controlPlane().url())));
    assertThat(target.agentPodHistory()).hasSize(3);
    assertThat(revisions()).hasSize(4);
  }

  @Test
  void aWebhookThatIsOutOfReachIsNamedAndOnePodOnTheHostsNetworkIsEnough() {
    target.cutOffPodNetwork();
    var cluster = cluster("prod", "agent: {chart: {version: 1.0.0}}");
    assertThat(awaitReady(cluster).getMessage()).contains("does not answer", "webhook.hostNetwork");

    target.workloads().passDeadlines();
    assertThat(
            awaitReady(cluster.edit("spec: {agent: {values: {webhook: {hostNetwork: true}}}}"))
                .getMessage())
        .doesNotContain("does not answer");
    assertThat(revisions()).containsExactly("superseded", "deployed");

    var mark = traffic.mark();
    reconcile(cluster);
    assertThat(traffic.calls(mark)).noneMatch(call -> call.operation().equals("POST configmaps"));
  }
}
