package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

@EndToEnd
class InterruptionsIT extends AgentTest {
  /** Holds helm in the middle of its work until {@code meanwhile} has run. */
  private CountDownLatch inTheMiddleOfHelm(Runnable meanwhile) {
    var done = new CountDownLatch(1);
    traffic
        .on(call -> target.received(call) && call.operation().equals("PATCH services"))
        .times(1)
        .before(
            () -> {
              meanwhile.run();
              done.countDown();
            });
    return done;
  }

  private void awaitDone(CountDownLatch interruption) {
    await("the interruption", () -> interruption.getCount() == 0);
  }

  @Test
  void sigtermInTheMiddleOfHelmLeavesNoProcessAndIsFinished() {
    var helm = new ArrayList<ProcessHandle>();
    var stopped =
        inTheMiddleOfHelm(
            () -> {
              sandbox.operator().handle().descendants().forEach(helm::add);
              operator().stop();
            });
    var cluster = cluster("prod", "");
    awaitDone(stopped);
    assertThat(helm).isNotEmpty();
    await("helm to end with the operator", () -> helm.stream().noneMatch(ProcessHandle::isAlive));

    operator().start();

    awaitReady(cluster);
    assertThat(revisions()).containsOnlyOnce("deployed");
  }

  @Test
  void anEditInTheMiddleOfAPassTakesEffect() {
    var edited = inTheMiddleOfHelm(() -> cluster("prod", "agent: {values: {clusterName: later}}"));
    var cluster = cluster("prod", "");
    awaitDone(edited);

    awaitReady(cluster);

    assertThat(config().at("/data/clusterName").asText()).isEqualTo("later");
  }

  @Test
  void aDeletionInTheMiddleOfAPassLeavesNothing() {
    var cluster = cluster("prod", "suspend: true");
    var deleted = inTheMiddleOfHelm(cluster::delete);
    cluster.edit("spec: {suspend: false}");
    awaitDone(deleted);

    awaitGone(cluster);

    assertThat(revisions()).isEmpty();
    await(
        "the namespace to go",
        () -> !target.object("v1", "Namespace", "", "zoorik-agent").exists());
  }

  @Test
  void bothApiServersRestartInTheMiddleOfAPass() {
    var restarted =
        inTheMiddleOfHelm(
            () -> {
              management().server().restart();
              target.restartApiServer();
            });
    var cluster = cluster("prod", "");
    awaitDone(restarted);
    awaitReady(cluster);

    // The watches have come back too.
    secret("kubeconfig", Map.of("value", target.kubeconfig("{token: expired}")));
    awaitReason(cluster, "ClusterAccessDenied");
    kubeconfigSecret("kubeconfig", target);
    awaitReady(cluster);
    assertThat(revisions()).containsOnlyOnce("deployed");
  }

  @Test
  void sigkillInTheMiddleOfHelmIsFinishedByTheNextStart() {
    var killed = inTheMiddleOfHelm(operator()::kill);
    var cluster = cluster("prod", "");
    awaitDone(killed);
    assertThat(revisions()).containsExactly("pending-install");

    operator().start();

    awaitReady(cluster);
    // It is installed again, so that install hooks run. Helm then keeps the first as failed.
    assertThat(revisions()).containsExactly("failed", "deployed");
    assertThat(target.agentCredential()).isPresent();
  }
}
