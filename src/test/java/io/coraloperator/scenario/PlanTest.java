package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.FieldChange;
import io.coraloperator.yaml.Yaml;
import org.junit.jupiter.api.Test;

class PlanTest extends AgentTest {
  @Test
  void listsWhatApplyThenDoesAndWritesNothing() {
    var mark = traffic.mark();
    var cluster = cluster("prod", "mode: Plan");

    awaitReason(cluster, "ChangesPending");
    assertThat(plan(cluster))
        .containsExactly(
            "Install Helm release default/coral-agent",
            "Create Secret zoorik-agent/zoorik-agent-connect-token");
    assertThat(cluster.condition("Ready").orElseThrow().getStatus()).isEqualTo("False");
    assertThat(cluster.finalizers()).isEmpty();
    assertThat(writesSince(mark)).isEmpty();
    assertThat(everythingShown(cluster)).doesNotContain(token);

    awaitReady(cluster.edit("spec: {mode: Apply, agent: {values: {clusterName: before}}}"));
    awaitReady(cluster.edit("spec: {mode: Plan}"));
    assertThat(plan(cluster)).isEmpty();

    var settled = traffic.mark();
    awaitReason(
        cluster.edit("spec: {agent: {chart: {version: 1.1.0}, values: {clusterName: after}}}"),
        "ChangesPending");
    assertThat(cluster.at("/status/plan/0/fields"))
        .map(field -> Yaml.JSON.convertValue(field, FieldChange.class).toString())
        .map(field -> field.replaceFirst("[0-9a-f]{12}$", "FINGERPRINT"))
        .containsExactly(
            "chart: coral-agent 1.0.0 -> coral-agent 1.1.0",
            "values.clusterName: before -> after",
            "values.serviceAccount.annotations[\"coral-operator.io/configuration\"]: (none) -> FINGERPRINT");
    assertThat(writesSince(settled)).isEmpty();
  }

  @Test
  void aResourceThatHasOnlyPlannedHasNoClaimAndGoesAtOnce() {
    var planner = cluster("a-planner", "mode: Plan");
    awaitReason(planner, "ChangesPending");
    readyCluster("");

    var mark = traffic.mark();
    planner.delete();
    awaitGone(planner);
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void planAndSuspendHoldADeletion() {
    var cluster = readyCluster("");
    awaitReason(cluster.edit("spec: {suspend: true}"), "Suspended");
    var mark = traffic.mark();

    config().delete();
    reconcile(cluster);
    cluster.delete();
    assertThat(
            awaitCondition(
                    cluster,
                    "a held deletion",
                    it -> it.getMessage().contains("spec.suspend holds it"))
                .getReason())
        .isEqualTo("Suspended");
    assertThat(traffic.since(mark, target::received)).isEmpty();

    assertThat(
            awaitReason(cluster.edit("spec: {suspend: false, mode: Plan}"), "ChangesPending")
                .getMessage())
        .contains("holds this removal");
    assertThat(plan(cluster))
        .containsSubsequence(
            "Update Deployment zoorik-agent/zoorik-agent",
            "Notify Coral's control plane at " + sandbox.controlPlane().url(),
            "Uninstall Helm release default/coral-agent");
    assertThat(writesSince(mark)).isEmpty();

    cluster.edit("spec: {mode: Apply}");
    awaitGone(cluster);
    assertThat(revisions()).isEmpty();
  }
}
