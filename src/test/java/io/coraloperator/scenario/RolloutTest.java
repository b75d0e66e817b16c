package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.support.Text;
import io.fabric8.kubernetes.api.model.Event;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The agent's changes through a CoralRollout, on two real API servers. The rules themselves are in
 * WavesTest.
 */
@SmallChart
class RolloutTest extends SandboxTest {
  private static final String WAVES =
      "waves: [{name: staging, selector: {matchLabels: {env: staging}}, soak: 3m}, {name: prod, selector: {matchExpressions: [{key: env, operator: In, values: [prod]}]}}]";

  private Target prodTarget;
  private KubeObject rollout;
  private KubeObject staging;
  private KubeObject prod;

  private void fleet() {
    rollout = applyCoral("CoralRollout", "fleet", WAVES);
    sharedValues("scrapeIntervalSeconds: 10");
    prodTarget = leaseTarget();
    staging = member("staging", "staging", leaseTarget(), "");
    prod = member("prod", "prod", prodTarget, "");
    List.of(staging, prod).forEach(this::awaitReady);
    letPass(Duration.ofMinutes(4));
    awaitReady(rollout);
  }

  private KubeObject member(String name, String env, ClusterHost host, String spec) {
    secret(name + "-kubeconfig", Map.of("value", host.adminKubeconfig()));
    tokenSecret(name + "-token");
    return applyCoral(
            "CoralCluster",
            name,
            "rolloutRef: {name: fleet}, kubeconfigSecretRef: {name: %s-kubeconfig}, agent: %s"
                .formatted(name, agentSpec(name + "-token")),
            "agent: {valuesFrom: [{kind: ConfigMap, name: shared}]}",
            spec)
        .edit("metadata: {labels: {env: %s}}".formatted(env));
  }

  private void sharedValues(String text) {
    apply(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {values.yaml: '%s'}}"
            .formatted(text));
  }

  private KubeObject prodConfig() {
    return prodTarget.object("v1", "ConfigMap", "zoorik-agent", "zoorik-agent-config");
  }

  private String prodInterval() {
    return prodConfig().at("/data/scrapeIntervalSeconds").asText();
  }

  private String awaitMessage(KubeObject resource, String part) {
    return awaitCondition(
            resource,
            "the message " + part,
            condition ->
                condition.getType().equals("Ready") && condition.getMessage().contains(part))
        .getMessage();
  }

  @Test
  void anEditOfASharedConfigMapGoesWaveByWaveAndOutlastsARestart() {
    fleet();
    var began = SandboxClock.now();
    sharedValues("scrapeIntervalSeconds: 60");

    assertThat(awaitMessage(prod, "soak of 3m"))
        .contains("values.scrapeIntervalSeconds", "wave prod of CoralRollout fleet");
    assertThat(plan(prod)).containsExactly("Upgrade Helm release default/coral-agent");
    assertThat(plannedObjects(prod)).contains("Update ConfigMap zoorik-agent/zoorik-agent-config");
    assertThat(management().kubectl("get", "coralrollouts", "-n", namespace).replaceAll(" +", " "))
        .contains(
            "CHANGE WAVE DONE WAITING FAILED READY REASON",
            "values.scrapeIntervalSeconds staging 1 1 0 False Progressing");

    var runs = operator().helmRuns();
    prodConfig().delete();
    operator().restart();
    letPass(Duration.ofMinutes(1));
    assertThat(prodInterval()).as("drift is repaired from the record").isEqualTo("10");
    assertThat(operator().helmRuns()).isEqualTo(runs);

    awaitReady(prod);
    assertThat(prodInterval()).isEqualTo("60");
    assertThat(SandboxClock.now()).isBetween(began.plusSeconds(210), began.plusSeconds(240));
    awaitReady(rollout);
    assertThat(rollout.events())
        .extracting(Event::getReason)
        .containsSubsequence("WaveStarted", "WaveSoaking", "WaveFinished", "WaveStarted", "Ready");

    var versions =
        Stream.of(rollout, staging, prod).map(it -> it.at("/metadata/resourceVersion")).toList();
    letPass(Duration.ofMinutes(25));
    assertThat(Stream.of(rollout, staging, prod).map(it -> it.at("/metadata/resourceVersion")))
        .containsExactlyElementsOf(versions);
  }

  @Test
  void aBrokenChartHaltsInStagingWithProductionUntouchedUntilItIsReverted() {
    fleet();
    var mark = traffic.mark();
    List.of(prod, staging)
        .forEach(member -> member.edit("spec: {agent: {chart: {version: 1.2.0}}}"));

    assertThat(awaitReason(rollout, "RolloutHalted").getMessage())
        .contains("coral-agent 1.2.0", "CoralCluster staging", "ImagePullBackOff", "Revert");
    assertThat(operator().metrics())
        .contains("coral_rollout_halted{rollout=\"%s/fleet\"} 1.0".formatted(namespace));
    var newcomer =
        member("new", "prod", sandbox.lightClusters().add(), "agent: {chart: {version: 1.2.0}}");
    awaitMessage(newcomer, "halted");
    prod.edit("{metadata: {labels: {env: staging}}, spec: {rolloutRef: null}}");
    letPass(Duration.ofSeconds(1));
    var argo = new ArgoHealth(sandbox, namespace);
    assertThat(Stream.of(rollout, prod).map(it -> argo.of(it.get()).status()))
        .containsExactly("Degraded", "Suspended");
    letPass(Duration.ofMinutes(30));
    assertThat(awaitReason(prod, "WaitingForRollout").getMessage()).contains("wave prod", "halted");
    assertThat(writesSince(mark)).noneMatch(prodTarget::received);
    assertThat(newcomer.status().has("release")).isFalse();

    var all = List.of(staging, prod, newcomer);
    all.forEach(
        member ->
            member.edit("spec: {agent: {chart: {version: %s}}}".formatted(agentChart().version())));
    letPass(Duration.ofSeconds(5));
    assertThat(List.of(staging, prod))
        .allMatch(member -> member.condition("Ready").orElseThrow().getStatus().equals("True"));
    awaitReady(newcomer);
    awaitReady(rollout);
  }

  @Test
  void withItsRolloutGoneAChangeWaitsWhileTheAgentCanStillEnrolAgainAndOneClusterBeApproved() {
    fleet();
    rollout.deleteUnconfirmed();
    secret("own", Map.of("values.yaml", "clusterName: the-canary"));
    prod.edit(
        "spec: {agent: {values: {scrapeIntervalSeconds: 60}, valuesFrom: [{kind: Secret, name: own}]}}");
    assertThat(awaitReason(prod, "RolloutNotFound").getMessage())
        .contains("CoralRollout fleet does not exist");

    var credential = prodTarget.agentCredential();
    tokenSecret("prod-token");
    prod.annotate("coral-operator.io/reenrol-at", "now");
    await("a new credential", () -> !prodTarget.agentCredential().equals(credential));
    letPass(Duration.ofMinutes(30));
    assertThat(prodInterval()).isEqualTo("10");
    assertThat(prod.status().toString())
        .doesNotContain("canary", Text.fingerprint("\"the-canary\"", 8));

    prod.annotate("coral-operator.io/approve", prod.at("/status/rollout/change/id").asText());
    awaitReady(prod);
    assertThat(prodInterval()).isEqualTo("60");
  }

  @Test
  void aLostStatusLetsNothingThroughAndTheCommandInTheMessageApproves() {
    fleet();
    rollout.edit(
        "spec: {%s}".formatted(WAVES.replace("name: prod,", "name: prod, approval: Manual,")));
    sharedValues("scrapeIntervalSeconds: 60");
    awaitReason(rollout, "WaitingForApproval");

    List.of(rollout, staging, prod).forEach(resource -> resource.editStatus("status: null"));
    prodConfig().delete();
    letPass(Duration.ofMinutes(30));
    assertThat(prodInterval()).isEqualTo("10");

    var command = StringUtils.substringAfter(awaitMessage(prod, "needs approval"), "run: kubectl ");
    assertThat(awaitReason(rollout, "WaitingForApproval").getMessage()).contains(command);
    management().kubectl(command.split(" ", -1));
    awaitReady(prod);
    assertThat(prodInterval()).isEqualTo("60");
  }

  @Test
  void aWindowThatCannotOpenStallsTheRolloutAndMovesNothing() {
    fleet();
    rollout.edit(
        "spec: {waves: [{name: all, window: {schedule: '* * * * *', duration: 1h, timeZone: Berlin}}]}");
    sharedValues("scrapeIntervalSeconds: 60");

    assertThat(awaitReason(rollout, "InvalidSpec").getMessage())
        .contains("Berlin", "Europe/Berlin");
    letPass(Duration.ofMinutes(30));
    awaitMessage(prod, "unknown time zone");
    assertThat(prodInterval()).isEqualTo("10");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    waves: [{name: a}, {name: a}]                                          | same name
    waves: [{name: a, soak: 1 day}]                                        | soak must be a duration
    waves: [{name: a, maxConcurrent: 110%}]                                | maxConcurrent
          waves: [{name: a, maxConcurrent: half}]                                | maxConcurrent must be
          waves: [{name: a, maxConcurrent: 0}]                                   | maxConcurrent must be
    waves: [{name: a, maxFailures: -1}]                                    | maxFailures must be
    waves: [{name: a, window: {schedule: nightly, duration: 1h}}]          | five fields
    waves: [{name: a, window: {schedule: '0 2 * * *', duration: 0s}}]      | at least 1m
    waves: [{name: a, selector: {matchExpressions: [{key: a, operator: In}]}}] | need values
    settle: soon, waves: [{name: a}]                                       | settle must be
    """)
  void aMistakeIsRefusedAtApply(String spec, String message) {
    assertThatThrownBy(() -> applyCoral("CoralRollout", "fleet", spec))
        .hasMessageContaining(message);
  }
}
