package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.registry.Registry;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AgentInstallTest extends AgentTest {
  @Test
  @EndToEnd
  void aClusterWithNoIdGetsTheAgentAlone() {
    var cluster =
        cluster("prod", "agent: {controlPlaneUrl: '%s/'}".formatted(sandbox.controlPlane().url()));
    management()
        .kubectl(
            "wait",
            "--for=condition=Ready",
            "coralcluster/prod",
            "--timeout=1m",
            "--namespace=" + namespace);

    assertThat(cluster.conditions())
        .extracting(it -> it.getType() + "=" + it.getStatus())
        .containsExactlyInAnyOrder(
            "Ready=True",
            "Reconciling=False",
            "Stalled=False",
            "ClusterReachable=True",
            "AgentInstalled=True",
            "AgentEnrolled=True");
    assertThat(cluster.finalizers()).containsExactly("coral-operator.io/connection");
    assertThat(helmValues().toString())
        .isEqualTo(
            "{\"connectToken\":{\"existingSecret\":\"zoorik-agent-connect-token\"},\"controlPlaneUrl\":\""
                + sandbox.controlPlane().url()
                + "\"}");
    assertThat(sandbox.controlPlane().isRedeemed(token)).isTrue();
    assertThat(target.agentPodHistory()).hasSize(1);
    assertThat(management().kubectl("get", "coralclusters", "--namespace=" + namespace))
        .matches(
            "NAME +CLOUD +READY +AGENT +REASON +AGE\nprod +None +True +1.0.0 +Reconciled +\\w+\\s*");
    awaitEvent(cluster, "Installed", "Helm release default/coral-agent");
  }

  @Test
  void isNotReadyUntilTheAgentHasRolledOut() {
    var hold = target.workloads().holdRollouts();
    var cluster = cluster("prod", "");
    awaitCondition(
        cluster,
        "a wait for the rollout",
        it -> it.getType().equals("Reconciling") && it.getMessage().contains("to roll out"));
    assertThat(cluster.condition("Ready").orElseThrow().getStatus()).isEqualTo("False");

    hold.close();
    awaitReady(cluster);
  }

  @Test
  void aSettledClusterIsNeverWrittenToUntilAValueChanges() {
    var cluster =
        readyCluster(
            "agent: {values: {agent: {resources: {requests: {cpu: 0.5, memory: 1024Mi}, limits: {memory: 2048Mi}}}, big: 12345678901, none: null, empty: {}}}");
    var mark = traffic.mark();
    var helmRuns = operator().helmRunsButPulls();

    IntStream.range(0, 10).forEach(_ -> reconcile(cluster));
    var version = cluster.at("/metadata/resourceVersion");
    var restarted = traffic.mark();
    operator().restart();
    await(
        "a reconcile after the restart",
        () ->
            traffic.calls(restarted).stream()
                .anyMatch(
                    call -> call.operation().equals("GET validatingadmissionpolicybindings")));
    assertThat(cluster.at("/metadata/resourceVersion")).isEqualTo(version);
    reconcile(cluster);

    assertThat(writesSince(mark)).isEmpty();
    assertThat(operator().helmRunsButPulls()).isEqualTo(helmRuns);
    var withPulls = operator().helmRuns();
    letPass(Duration.ofMinutes(25));
    assertThat(operator().helmRuns()).isEqualTo(withPulls);
    assertThat(revisions()).containsExactly("deployed");

    awaitReady(cluster.edit("spec: {agent: {values: {scrapeIntervalSeconds: 60}}}"));
    assertThat(revisions()).containsExactly("superseded", "deployed");
    assertThat(config().at("/data/scrapeIntervalSeconds").asText()).isEqualTo("60");
  }

  @Test
  void pullsFromPrivateRepositoriesOfBothKindsOnce() {
    var repository = sandbox.registry().newRepository().requireLogin("robot", "pull-s3cret");
    Stream.of("1.0.0", "1.1.0")
        .forEach(
            version ->
                repository.add(sandbox.registry().pack(Registry.AGENT_CHART, version, version)));
    var cluster =
        cluster("prod", "agent: {chart: {repository: '%s/'}}".formatted(repository.httpsUrl()));
    assertThat(awaitReason(cluster, "ChartAccessDenied").getMessage()).contains("pullSecretRef");

    secret(
        "login",
        Map.of(
            ".dockerconfigjson",
            "{\"credsStore\":\"desktop\",\"auths\":{\"%s\":{}}}".formatted(repository.host())));
    cluster.edit("spec: {agent: {chart: {pullSecretRef: {name: login}}}}");
    assertThat(awaitReason(cluster, "InvalidSecret").getMessage()).contains("no user and password");

    secret("login", Map.of("username", "robot\n", "password", "pull-s3cret\r\n"));
    awaitReady(cluster);

    secret(
        "docker",
        Map.of(
            ".dockerconfigjson",
            "{\"credsStore\":\"never-run\",\"auths\":{\"https://%s\":{\"auth\":\"%s\"}}}"
                .formatted(
                    repository.host(),
                    Base64.getEncoder().encodeToString("robot:pull-s3cret".getBytes(UTF_8)))));
    awaitReady(
        cluster.edit(
            "spec: {agent: {chart: {repository: '%s', version: 1.1.0, pullSecretRef: {name: docker}}}}"
                .formatted(repository.ociUrl())));
    assertThat(cluster.at("/status/agentVersion").asText()).isEqualTo("1.1.0");

    var mark = traffic.mark();
    awaitReady(cluster.edit("spec: {agent: {values: {clusterName: again}}}"));
    assertThat(traffic.since(mark, repository::received)).isEmpty();
    assertThat(everythingShown(cluster)).doesNotContain("pull-s3cret");
  }

  @Test
  void anUnknownChartVersionWritesNothing() {
    var mark = traffic.mark();
    var cluster = cluster("prod", "agent: {chart: {version: 9.9.9}}");

    assertThat(awaitStalled(cluster))
        .satisfies(
            it ->
                assertThat(it.getReason() + it.getMessage())
                    .contains("ChartNotFound", "coral-agent 9.9.9"));
    assertThat(writesSince(mark)).isEmpty();
    assertThat(cluster.finalizers()).isEmpty();

    awaitReady(cluster.edit("spec: {agent: {chart: {version: 1.0.0}}}"));
  }

  @Test
  void aClusterWithNoAgentIsOnlyReached() {
    installByHand("coral-agent", "default");
    var mark = traffic.mark();
    var cluster = readyCluster("agent: null");
    assertThat(cluster.conditions())
        .extracting(Condition::getType)
        .containsExactly("Ready", "Reconciling", "Stalled", "ClusterReachable");

    cluster.delete();
    awaitGone(cluster);
    assertThat(writesSince(mark)).isEmpty();
  }
}
