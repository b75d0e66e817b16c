package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Response;
import java.util.Map;
import org.junit.jupiter.api.Test;

@SmallChart
@Quick
class ConnectTokenTest extends AgentTest {
  @Test
  void withASpentOrExpiredTokenNothingIsInstalled() {
    var mark = traffic.mark();
    sandbox.controlPlane().redeem(token);
    var cluster = cluster("prod", "");
    assertThat(awaitReason(cluster, "TokenSpent").getMessage()).contains("console");

    var expired = sandbox.controlPlane().issueToken();
    sandbox.controlPlane().expire(expired);
    secret("token", Map.of("token", expired));
    awaitReason(cluster, "TokenExpired");

    secret("token", Map.of("tokn", "x"));
    assertThat(awaitReason(cluster, "InvalidSecret").getMessage()).contains("key token", "[tokn]");

    sandbox.controlPlane().forget(expired);
    secret("token", Map.of("token", expired));
    awaitReason(cluster, "TokenExpired");
    assertThat(writesSince(mark)).isEmpty();
    assertThat(cluster.finalizers()).isEmpty();

    secret("token", Map.of("token", "\uFEFF" + sandbox.controlPlane().issueToken() + "\r\n"));
    awaitReady(cluster);
  }

  @Test
  void aFailedLookUpBlocksNothingAndADeadTokenCanBeReplaced() {
    var outage =
        traffic
            .on(call -> call.operation().equals(ControlPlane.LOOK_UP))
            .answer(Response.text(503, "down"));
    sandbox.controlPlane().expire(token);
    var cluster = cluster("prod", "");
    await(
        "the agent's pod",
        () ->
            target.agentPods().size() == 1
                && inAgentNamespace("Secret", "zoorik-agent-connect-token").exists());

    outage.close();
    reconcile(cluster);
    awaitReason(cluster, "TokenExpired");

    var fresh = tokenSecret("token");
    awaitReady(cluster);
    assertThat(sandbox.controlPlane().isRedeemed(fresh)).isTrue();
    assertThat(revisions()).hasSize(1);
  }

  @Test
  void anEnrolledAgentKeepsItsTokenUntilAskedToEnrolAgain() {
    var cluster = readyCluster("");
    var credential = target.agentCredential();
    var mark = traffic.mark();

    management().client().secrets().inNamespace(namespace).withName("token").delete();
    reconcile(cluster);
    var fresh = tokenSecret("token");
    reconcile(cluster);
    awaitReady(cluster);
    assertThat(writesSince(mark)).isEmpty();

    cluster.annotate("coral-operator.io/reenrol-at", "monday");
    await("a new credential", () -> !target.agentCredential().equals(credential));
    reconcile(cluster);
    awaitReady(cluster);
    assertThat(sandbox.controlPlane().isRedeemed(fresh)).isTrue();

    var copy = inAgentNamespace("Secret", "zoorik-agent-connect-token");
    dropMarks();
    reconcile(cluster);
    copy.delete();
    reconcile(cluster.editStatus("status: null"));
    awaitReady(cluster);
    assertThat(copy.exists()).isTrue();

    var unasked = tokenSecret("token");
    copy.delete();
    reconcile(cluster);
    awaitReady(cluster);
    assertThat(copy.exists()).isFalse();
    assertThat(sandbox.controlPlane().isRedeemed(unasked)).isFalse();
    secret("token", Map.of("token", fresh));
    assertThat(target.agentPodHistory()).hasSize(2);

    cluster.annotate("coral-operator.io/reenrol-at", "tuesday");
    awaitReason(cluster, "TokenSpent");
    assertThat(target.agentPodHistory()).hasSize(2);
  }

  @Test
  void aLostCredentialIsKnownFromStatusAndNeverCuredByReinstalling() {
    var cluster = readyCluster("");
    traffic.on(call -> call.operation().equals(ControlPlane.LOOK_UP)).disconnect();
    var mark = traffic.mark();

    inAgentNamespace("Secret", "zoorik-agent-credential").delete();
    reconcile(cluster);

    awaitReason(cluster, "TokenSpent");
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void aDeletedCopyIsRestoredFromTheSameTokenOnly() {
    var cluster = readyCluster("");
    var copy = inAgentNamespace("Secret", "zoorik-agent-connect-token");
    var data = copy.at("/data");

    copy.delete();
    reconcile(cluster);
    assertThat(copy.at("/data")).isEqualTo(data);

    tokenSecret("token");
    copy.delete();
    reconcile(cluster);
    assertThat(copy.exists()).isFalse();
    assertThat(awaitReady(cluster).getMessage()).contains("reenrol-at");
  }

  @Test
  void anOldCredentialIsNoProofOfANewEnrolment() {
    var cluster = readyCluster("");
    var spent = cluster.at("/status/spentToken");
    var jammed = tokenSecret("token");
    sandbox.controlPlane().jam(jammed);

    cluster.annotate("coral-operator.io/reenrol-at", "monday");
    await("the new pod", () -> target.agentPodHistory().size() == 2);
    inAgentNamespace("Secret", "zoorik-agent-credential")
        .edit("stringData: {credential: rotated-by-itself}");
    reconcile(cluster);
    assertThat(cluster.condition("AgentEnrolled").orElseThrow().getStatus()).isNotEqualTo("True");
    assertThat(cluster.at("/status/spentToken")).isEqualTo(spent);

    sandbox.controlPlane().expire(jammed);
    awaitReason(cluster, "TokenExpired");
    var fresh = tokenSecret("token");
    awaitReady(cluster);
    assertThat(sandbox.controlPlane().isRedeemed(fresh)).isTrue();
  }

  @Test
  void aLookUpThatTheOriginDoesNotServeIsMadeBelowCoral() {
    traffic
        .on(call -> call.operation().equals(ControlPlane.LOOK_UP))
        .answer(Response.text(200, "<html>the console</html>"));
    sandbox.controlPlane().redeem(token);

    awaitReason(cluster("prod", ""), "TokenSpent");

    assertThat(revisions()).isEmpty();
  }
}
