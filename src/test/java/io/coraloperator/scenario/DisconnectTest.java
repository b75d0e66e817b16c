package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import org.junit.jupiter.api.Test;

class DisconnectTest extends AgentTest {
  private Traffic.Selection onDisconnect() {
    return traffic.on(call -> call.operation().equals(ControlPlane.DISCONNECT));
  }

  @Test
  void stopsTheAgentThenTellsTheControlPlaneThenUninstalls() {
    var cluster = readyCluster("");
    var credential = target.agentCredential().orElseThrow();
    var hold = target.workloads().holdTermination();

    cluster.delete();
    awaitCondition(cluster, "a wait for the pod", it -> it.getMessage().contains("pod to stop"));
    assertThat(sandbox.controlPlane().isConnected(credential)).isTrue();

    hold.close();
    awaitGone(cluster);
    assertThat(sandbox.controlPlane().isConnected(credential)).isFalse();
    assertThat(revisions()).isEmpty();
    await(
        "the namespace to go",
        () -> !target.object("v1", "Namespace", "", "zoorik-agent").exists());
  }

  @Test
  void removingTheAgentFromTheSpecDisconnectsAndTheSpentTokenIsRemembered() {
    var cluster = readyCluster("");

    awaitReady(cluster.confirmRemoval().edit("spec: {agent: null}"));

    assertThat(revisions()).isEmpty();
    assertThat(cluster.finalizers()).isEmpty();
    assertThat(cluster.status().has("agentVersion")).isFalse();
    assertThat(cluster.condition("AgentInstalled")).isEmpty();

    awaitReason(cluster("prod", ""), "TokenSpent");
    tokenSecret("token");
    awaitReady(cluster);
  }

  @Test
  void orphanLeavesEverythingInBothCases() {
    var cluster = readyCluster("deletionPolicy: Orphan");
    var mark = traffic.mark();

    awaitReady(cluster.confirmRemoval().edit("spec: {agent: null}"));
    assertThat(cluster.finalizers()).isEmpty();
    awaitReady(cluster("prod", "deletionPolicy: Orphan"));
    cluster.delete();
    awaitGone(cluster);

    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void theReleaseIsKeptWhileTheControlPlaneIsDown() {
    var cluster = readyCluster("");
    var outage = onDisconnect().answer(Response.text(502, "down"));

    cluster.delete();
    assertThat(awaitReason(cluster, "ControlPlaneUnavailable").getMessage())
        .contains("Left to do: telling the control plane", "the Helm release", "Orphan");
    assertThat(revisions()).containsExactly("deployed");

    outage.close();
    awaitGone(cluster);
    assertThat(revisions()).isEmpty();
  }

  @Test
  void aFinalRefusalIsReportedAndRemovalGoesOn() {
    var cluster = readyCluster("");
    var refusal = onDisconnect().answer(Response.text(403, "no"));

    cluster.delete();
    awaitGone(cluster);

    assertThat(refusal.hits()).isOne();
    awaitEvent(cluster, "Removed", "stays in the console");
  }

  @Test
  void aPodOnADeadNodeIsForcedOut() {
    var cluster = readyCluster("");
    target.node().delete();

    cluster.delete();

    awaitEvent(cluster, "Deleted", "Pod zoorik-agent/");
    awaitEvent(cluster, "Notified", "control plane");
  }

  @Test
  void aDisconnectThatIsCalledOffResumesTheAgent() {
    var cluster = readyCluster("");
    var hold = target.workloads().holdTermination();
    cluster.confirmRemoval().edit("spec: {agent: null}");
    awaitCondition(cluster, "a wait for the pod", it -> it.getMessage().contains("pod to stop"));

    awaitReady(cluster("prod", ""));

    hold.close();
    assertThat(target.agentPods()).hasSize(1);
    assertThat(sandbox.controlPlane().isConnected(target.agentCredential().orElseThrow())).isTrue();
  }

  @Test
  void aMissingKubeconfigIsNamedWithTheWayOut() {
    var cluster = readyCluster("");
    management().client().secrets().inNamespace(namespace).withName("kubeconfig").delete();

    cluster.delete();
    assertThat(awaitReason(cluster, "SecretNotFound").getMessage())
        .contains(namespace + "/kubeconfig", "Left to do", "deletionPolicy to Orphan");

    cluster.edit("spec: {deletionPolicy: Orphan}");
    awaitGone(cluster);
    assertThat(revisions()).containsExactly("deployed");
  }

  @Test
  void aKubeconfigSwappedForAnotherClustersNeverRemovesThatAgent() {
    var cluster = readyCluster("");
    target = leaseTarget();
    token = sandbox.controlPlane().issueToken();
    installByHand("coral-agent", "default", "--set=clusterName=other");
    var mark = traffic.mark();

    kubeconfigSecret("kubeconfig", target);
    awaitReason(cluster, "UndeclaredValues");
    var blind =
        traffic
            .on(
                call ->
                    target.received(call)
                        && call.operation().equals("GET secrets")
                        && call.subject().equals("default/"))
            .answer(Response.text(500, "down"));
    cluster.delete();
    awaitReason(cluster, "ClusterUnreachable");
    blind.close();
    awaitGone(cluster);

    assertThat(writesSince(mark)).isEmpty();
  }
}
