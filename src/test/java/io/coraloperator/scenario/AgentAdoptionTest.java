package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentAdoptionTest extends AgentTest {
  private static final String NO_TOKEN = "agent: {connectTokenSecretRef: null%s}";

  @Test
  void aReleaseIsFoundWhereverItIsAndTakenOverOnceItsValuesAreDeclared() {
    installByHand("zoorik", "platform", "--set=clusterName=prod", "--set=agentEnv.MODE=careful");
    var mark = traffic.mark();
    var cluster = cluster("prod", NO_TOKEN.formatted(", values: {clusterName: prod}"));

    assertThat(awaitReason(cluster, "UndeclaredValues").getMessage())
        .contains("platform/zoorik", "agentEnv.MODE")
        .doesNotContain("clusterName", "careful");
    assertThat(cluster.finalizers()).isEmpty();

    awaitReady(cluster.edit("spec: {agent: {values: {agentEnv: {MODE: careful}}}}"));
    assertOnlyMarkedSince(mark);
    assertThat(cluster.finalizers()).containsExactly("coral-operator.io/connection");

    // From here on the manifest rules, and an upgrade keeps the token as it was wired.
    awaitReady(cluster.edit("spec: {agent: {values: {agentEnv: null}}}"));
    assertThat(revisions()).containsExactly("superseded", "deployed");
    assertThat(target.helm("get", "values", "zoorik", "--namespace=platform"))
        .contains(token)
        .doesNotContain("careful");
    assertThat(target.agentPodHistory()).as("one more pod, for the new agentEnv").hasSize(2);
    assertThat(everythingShown(cluster)).doesNotContain(token);

    cluster.delete();
    awaitGone(cluster);
    assertThat(revisions()).isEmpty();
  }

  @Test
  void aTakeOverOutlastsStatusAndAPlanMakesNone() {
    installByHand("zoorik", "platform", "--set=clusterName=prod");
    var mark = traffic.mark();
    var cluster =
        readyCluster("mode: Plan, " + NO_TOKEN.formatted(", values: {clusterName: prod}"));
    assertThat(writesSince(mark)).isEmpty();

    awaitReady(cluster.edit("spec: {mode: Apply}"));
    dropMarks();
    reconcile(cluster);
    assertOnlyMarkedSince(mark);

    cluster.editStatus("status: null");
    awaitReason(cluster.edit("spec: {mode: Plan, agent: {values: null}}"), "ChangesPending");
    cluster.editStatus("status: {release: null}").delete();
    awaitGone(cluster.edit("spec: {mode: Apply}"));
    assertThat(revisions()).isEmpty();
  }

  @Test
  void deletingAResourceThatNeverTookOverLeavesTheAgent() {
    installByHand("coral-agent", "default", "--set=clusterName=prod");
    var mark = traffic.mark();
    var cluster = cluster("prod", NO_TOKEN.formatted(""));
    awaitReason(cluster, "UndeclaredValues");

    cluster.delete();
    awaitGone(cluster);

    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void anAdoptedAgentEnrolsAgainFromASecret() {
    installByHand("coral-agent", "default");
    var cluster = readyCluster("");
    var fresh = tokenSecret("token");

    cluster.annotate("coral-operator.io/reenrol-at", "now");
    await("the new token to be used", () -> sandbox.controlPlane().isRedeemed(fresh));
    reconcile(cluster);
    awaitReady(cluster);

    assertThat(helmValues().path("connectToken").toString())
        .isEqualTo("{\"existingSecret\":\"zoorik-agent-connect-token\"}");
    assertThat(target.agentPodHistory()).hasSize(2);
    assertThat(everythingShown(cluster)).doesNotContain(token, fresh);
  }

  @ParameterizedTest
  @CsvSource({"zoorikctl, installed by zoorikctl", "argocd-controller, installed by Argo CD"})
  void anAgentWithNoReleaseNamesItsManager(String manager, String named) {
    target.kubectl("create", "namespace", "zoorik-agent");
    target.kubectl(
        "create",
        "configmap",
        "zoorik-agent-config",
        "--namespace=zoorik-agent",
        "--from-literal=clusterName=prod",
        "--field-manager=" + manager);
    var mark = traffic.mark();

    assertThat(awaitReason(cluster("prod", ""), "ManagedElsewhere").getMessage())
        .contains(named, "spec.agent.adopt", "no new token");
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void ofTwoClaimsTheOlderHoldsAndARenameRemovesNothing() {
    var old = readyCluster("");
    var mark = traffic.mark();

    var renamed = cluster("renamed", "");
    assertThat(awaitReason(renamed, "AlreadyClaimed").getMessage()).contains(namespace + "/prod");
    assertThat(renamed.finalizers()).isEmpty();

    old.delete();
    awaitGone(old);
    awaitReady(renamed);
    assertThat(writesSince(mark)).isEmpty();

    renamed.delete();
    awaitGone(renamed);
    assertThat(revisions()).isEmpty();
  }

  @Test
  void aSuccessorThatCannotActYetInheritsTheDutyToDisconnect() {
    var old = readyCluster("");
    var successor =
        cluster("renamed", "agent: {valuesFrom: [{kind: Secret, name: not-moved-yet}]}");
    awaitStalled(successor);

    old.delete();
    awaitGone(old);
    assertThat(revisions()).containsExactly("deployed");
    successor.delete();
    awaitGone(successor);

    assertThat(revisions()).isEmpty();
  }

  @Test
  void valuesAddedByHandAfterAnOrphaningAreNotDropped() {
    var first = readyCluster("deletionPolicy: Orphan");
    first.delete();
    awaitGone(first);
    target.helm(
        "upgrade",
        "coral-agent",
        sandbox.registry().shared().ociUrl() + "/coral-agent",
        "--version=1.0.0",
        "--namespace=default",
        "--reuse-values",
        "--force-conflicts",
        "--disable-openapi-validation",
        "--set=clusterName=theirs");

    assertThat(awaitReason(cluster("prod", ""), "UndeclaredValues").getMessage())
        .contains("clusterName");
  }

  @Test
  void aRenameWhileTheOperatorIsDownRemovesNothing() {
    var old = readyCluster("");
    var mark = traffic.mark();
    operator().stop();

    old.delete();
    var renamed = cluster("renamed", "");
    operator().start();

    awaitGone(old);
    awaitReady(renamed);
    assertThat(writesSince(mark)).isEmpty();
  }
}
