package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.kube.KubeObject;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** One real cluster, declared both with its id and by a kubeconfig alone. */
@SmallChart
class AgentSuccessionTest extends EksSandboxTest {
  private KubeObject declareWithNoId() {
    kubeconfigSecret("kubeconfig", target);
    return applyCoral(
        "CoralCluster",
        "bare",
        "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("token"));
  }

  @Test
  void oneWithAnIdSeesAnOlderOneWithNoneOnItsFirstPassAndCanSucceedIt() {
    var bare = declareWithNoId();
    awaitReady(bare);
    var credential = target.agentCredential();
    cluster.addOidcProvider();
    var mark = traffic.mark();

    var withId = declare("eks: {identity: IRSA}");

    assertThat(awaitReason(withId, "AlreadyClaimed").getMessage()).contains(namespace + "/bare");
    assertThat(withId.finalizers()).isEmpty();
    assertThat(writesSince(mark)).isEmpty();

    disconnect(bare);
    awaitReady(withId);
    aws.lags().waitOut();
    assertThat(rolesOfAgent()).containsExactly(arnOf(ROLE));
    assertThat(target.agentCredential()).isEqualTo(credential);
  }

  @Test
  @EndToEnd
  void oneWithNoIdThatIsReplacedInOneCommitWaitsToSeeItsSuccessor() {
    var bare = declareWithNoId();
    awaitReady(bare);
    var credential = target.agentCredential();
    cluster.addOidcProvider();
    var successorMayGoOn = new CompletableFuture<Boolean>();
    traffic.on(calling("DescribeCluster")).before(successorMayGoOn::join);

    var withId = declare("eks: {identity: IRSA}");
    bare.delete();
    awaitCondition(
        bare,
        "a wait for its successor",
        it -> it.getMessage().contains("first reconcile of CoralCluster"));
    successorMayGoOn.complete(true);

    awaitGone(bare);
    awaitReady(withId);
    assertThat(target.agentCredential()).isEqualTo(credential);
  }

  @Test
  void oneWithNoIdInheritsNoCloudIdentity() {
    var old = connect("");
    var bare = declareWithNoId();
    awaitReason(bare, "AlreadyClaimed");
    var mark = traffic.mark();

    old.deleteUnconfirmed();
    assertThat(awaitReason(old, "UnfitSuccessor").getMessage())
        .contains(namespace + "/bare", "clusterResourceId", "Orphan");
    assertThat(old.condition("Stalled").orElseThrow().getStatus()).isEqualTo("True");
    awaitCondition(
        bare, "the owner's name", it -> it.getMessage().contains("/prod owns the cloud identity"));

    // The first cure: a successor with the id, though it is the younger of the two.
    var renamed = declare("renamed", "kubeconfigSecretRef: {name: not-yet}");
    awaitReason(renamed, "SecretNotFound");
    assertThat(old.exists()).isTrue();
    kubeconfigSecret("not-yet", target);
    awaitGone(old);
    reconcile(bare);
    assertThat(bare.finalizers()).isEmpty();
    assertThat(renamed.finalizers()).containsExactly("coral-operator.io/connection");

    // The second: with no successor left, the disconnect goes ahead.
    renamed.deleteUnconfirmed();
    awaitReason(renamed, "UnfitSuccessor");
    assertThat(writesSince(mark)).isEmpty();
    bare.delete();
    awaitGone(bare);
    renamed.confirmRemoval();
    awaitGone(renamed);
    assertThat(roles()).doesNotContain(ROLE);
    assertThat(target.agentCredential()).isEmpty();
  }

  @Test
  void anAddOnIsNotLeftToOneThatCannotReachItsCloud() {
    connect("agent: null");
    kubeconfigSecret("kubeconfig", target);
    awaitReady(applyCoral("CoralCluster", "bare", "kubeconfigSecretRef: {name: kubeconfig}"));
    var dns =
        "externalDns: {}, chart: {repository: '%s'}"
            .formatted(sandbox.registry().services().httpsUrl());
    var old = applyCoral("CoralAddon", "dns", dns, "clusterRef: {name: prod}");
    awaitReady(old);
    var moved = applyCoral("CoralAddon", "moved", dns, "clusterRef: {name: bare}");
    awaitReason(moved, "UnsupportedCloud");
    var mark = traffic.mark();

    old.deleteUnconfirmed();
    assertThat(awaitReason(old, "UnfitSuccessor").getMessage()).contains(namespace + "/moved");

    moved.edit("spec: {clusterRef: {name: prod}}");
    awaitGone(old);
    awaitReady(moved);
    assertThat(writesSince(mark)).isEmpty();
  }
}
