package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.ClusterHost.Principal;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.TunnelProxy;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.process.Child;
import io.fabric8.kubernetes.api.model.Condition;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who manages a cluster when several resources, and several tenants, declare it. */
@SmallChart
class ClaimTest extends EksSandboxTest {
  private final String stranger = namespace + "-stranger";

  private KubeObject strangers(String name, String metadata, String spec) {
    management().createNamespace(stranger);
    return apply(
        "{apiVersion: coral-operator.io/v1alpha1, kind: CoralCluster, metadata: {name: %s, namespace: %s, %s}, spec: {agent: %s, %s}}"
            .formatted(name, stranger, metadata, agentSpec("token"), spec));
  }

  private KubeObject strangersWithKubeconfig(String kubeconfig) {
    management().createNamespace(stranger);
    management().secret(stranger, "kubeconfig", Map.of("value", kubeconfig));
    return strangers("theirs", "", "kubeconfigSecretRef: {name: kubeconfig}");
  }

  /** A second account, for another AWS account, that both namespaces may use. */
  private String otherAccount(String more) {
    secret("other-aws", sandbox.aws().newAccount().secretData());
    return apply(
            "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: %1$s-other}, spec: {allowedNamespaces: ['*'], aws: {credentialsSecretRef: {namespace: %1$s, name: other-aws}, endpoint: '%2$s'}, %3$s}}"
                .formatted(namespace, sandbox.aws().endpoint(), more))
        .name();
  }

  private void awaitRemovalStart(KubeObject resource) {
    resource.deleteUnconfirmed();
    awaitCondition(
        resource, "a removal that nothing holds", it -> it.getMessage().contains("It starts at"));
    resource.confirmRemoval();
    awaitGone(resource);
  }

  @Test
  void aStrangerWhoCanOnlyLookNeitherLearnsOfTheHolderNorStopsItsDisconnect() {
    var ours = applyAgentOnlyCluster("ours", target);
    awaitReady(ours);
    target.kubectl(
        "create",
        "clusterrole",
        "look",
        "--verb=get,list",
        "--resource=namespaces,secrets,deployments,configmaps");
    target.kubectl("create", "clusterrolebinding", "look", "--clusterrole=look", "--user=viewer");

    var theirs =
        strangersWithKubeconfig(
            target.kubeconfig("token: " + target.issueToken(new Principal("viewer", false))));

    assertThat(awaitReason(theirs, "ClusterAccessDenied").getMessage())
        .contains("cannot patch deployments");
    assertThat(theirs.status().toString()).doesNotContain("ours", "AlreadyClaimed");
    awaitRemovalStart(ours);
    assertThat(target.agentCredential()).isEmpty();
    assertThat(theirs.finalizers()).isEmpty();
  }

  @Test
  void anOlderStrangerWithAFinalizerAndTheWrongAccountCountsForNothingAndLearnsNothing() {
    var theirs =
        strangers(
            "theirs",
            "finalizers: [coral-operator.io/connection]",
            "clusterResourceId: '%s', accountRef: {name: %s}"
                .formatted(cluster.arn(), otherAccount("")));
    awaitReason(theirs, "WrongAccount");
    var unmanaged = theirs.at("/status/conditions");

    var ours = connect("");
    reconcile(theirs);
    assertThat(theirs.at("/status/conditions")).isEqualTo(unmanaged);

    theirs.delete();
    assertThat(awaitReason(theirs, "WrongAccount").getMessage()).doesNotContain(namespace + "/");
    assertThat(roles()).containsExactly(ROLE);
    awaitRemovalStart(ours);
    assertThat(roles()).isEmpty();
  }

  @Test
  void twoClustersAtOnePrivateAddressAreTwo() throws IOException {
    var second = leaseTarget();
    try (var firstProxy = new TunnelProxy();
        var secondProxy = new TunnelProxy()) {
      var address =
          URI.create("https://%s:%d".formatted(target.endpoint().getHost(), Child.freePort()));
      firstProxy.route(address, target.endpoint());
      secondProxy.route(address, second.alsoServeAs(address.getHost()));
      account.edit("spec: {apiServerProxy: '%s'}".formatted(firstProxy.url()));
      var first = behindProxy("first", target, address, namespace);
      var other =
          behindProxy(
              "second",
              second,
              address,
              otherAccount("apiServerProxy: '%s'".formatted(secondProxy.url())));
      awaitReady(first);
      awaitReady(other);

      awaitRemovalStart(first);

      assertThat(target.agentCredential()).isEmpty();
      assertThat(second.agentCredential()).isPresent();
    }
  }

  private KubeObject behindProxy(String name, Target real, URI address, String accountName) {
    secret(
        name,
        Map.of(
            "value",
            real.adminKubeconfig().replace(real.endpoint().toString(), address.toString())));
    tokenSecret(name + "-token");
    return applyCoral(
        "CoralCluster",
        name,
        "accountRef: {name: %s}, kubeconfigSecretRef: {name: %s}, agent: %s"
            .formatted(accountName, name, agentSpec(name + "-token")));
  }

  @Test
  void aSuccessorThatCannotActYetHoldsTheRemovalAndACopyStillGetsItsPlan() {
    var old = connect("");
    var mark = traffic.mark();
    var copy = declare("copy", "mode: Plan, agent: {chart: {version: 1.1.0}}");
    awaitReason(copy, "ChangesPending");
    assertThat(plan(copy)).contains("Upgrade Helm release default/coral-agent");
    disconnect(copy);
    var renamed = declare("renamed", "accountRef: {name: %s}".formatted(otherAccount("")));
    awaitReason(renamed, "WrongAccount");

    old.deleteUnconfirmed();
    assertThat(awaitReason(old, "RemovalHeld").getMessage())
        .contains(namespace + "/renamed", "cannot act yet");

    awaitReady(declare("renamed", ""));
    awaitGone(old);
    assertThat(renamed.finalizers()).containsExactly("coral-operator.io/connection");
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void ofSeveralWithNoIdThatComeAtOnceOneActsAndAStrangerNeverSucceedsItUnasked() {
    operator().stop();
    var twins = Stream.of("a", "b", "c").map(name -> applyAgentOnlyCluster(name, target)).toList();
    int installs = operator().helmRuns().size();
    operator().start();
    await(
        "one to be Ready",
        () ->
            twins.stream()
                .map(it -> it.condition("Ready").map(Condition::getReason).orElse(""))
                .sorted()
                .toList()
                .equals(List.of("AlreadyClaimed", "AlreadyClaimed", "Reconciled")));
    assertThat(operator().helmRuns().stream().skip(installs).filter(run -> run.contains("install")))
        .hasSize(1);
    var holder = twins.stream().filter(it -> !it.finalizers().isEmpty()).findFirst().orElseThrow();
    twins.stream().filter(it -> !it.equals(holder)).forEach(this::disconnect);

    var theirs = strangersWithKubeconfig(target.adminKubeconfig());
    awaitReason(theirs, "AlreadyClaimed");
    var mark = traffic.mark();
    holder.deleteUnconfirmed();
    assertThat(awaitReason(holder, "RemovalHeld").getMessage()).contains("no clusterResourceId");
    reconcile(theirs);
    assertThat(theirs.finalizers()).isEmpty();

    holder.edit("spec: {deletionPolicy: Orphan}");
    awaitReady(theirs);
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void aHolderLosesItsClaimToAnHourOfRefusalsButNeverToAnOutage() {
    kubeconfigSecret("kubeconfig", target);
    var holder = connect("kubeconfigSecretRef: {name: kubeconfig}");
    var waiting = declare("waiting", "");
    awaitReason(waiting, "AlreadyClaimed");

    try (var _ = traffic.on(target::received).answer(Response.text(503, "down"))) {
      reconcile(holder);
      awaitReason(holder, "ClusterUnreachable");
      assertThat(holder.at("/status/claim").has("refusedSince")).isFalse();
    }
    aws.deny("iam:GetRole");
    reconcile(holder);
    awaitReason(holder, "CloudAccessDenied");
    assertThat(holder.at("/status/claim").has("refusedSince")).isFalse();
    aws.allow("iam:GetRole");
    secret("kubeconfig", Map.of("value", target.kubeconfig("token: revoked")));
    awaitReason(holder, "ClusterAccessDenied");
    assertThat(holder.at("/status/claim").has("refusedSince")).isTrue();
    reconcile(waiting);
    awaitReason(waiting, "AlreadyClaimed");

    letPass(Duration.ofMinutes(55));
    awaitReason(waiting, "AlreadyClaimed");
    letPass(Duration.ofMinutes(16));
    awaitReady(waiting);

    var mark = traffic.mark();
    disconnect(holder);
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void aHolderThatComesBackFromABackupWithNoStatusKeepsItsClaim() {
    var holder = connect("");
    var waiting = declare("waiting", "agent: {chart: {version: 1.1.0}}");
    awaitReason(waiting, "AlreadyClaimed");
    awaitReason(holder.edit("spec: {suspend: true}"), "Suspended");
    var mark = traffic.mark();

    awaitReason(holder.editStatus("status: null"), "Suspended");
    reconcile(waiting);
    awaitReady(holder.edit("spec: {suspend: false}"));

    awaitReason(waiting, "AlreadyClaimed");
    assertThat(writesSince(mark)).isEmpty();
  }
}
