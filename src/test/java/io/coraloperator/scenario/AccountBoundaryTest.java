package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Call;
import org.junit.jupiter.api.Test;

@SmallChart
class AccountBoundaryTest extends EksSandboxTest {
  @Test
  void anAccountIsTheBoundaryAndAChangeToItIsActedOnAtOnce() {
    var mark = traffic.mark();
    var resource = declare("accountRef: {name: missing}");
    assertThat(awaitReason(resource, "AccountNotFound").getMessage())
        .contains("missing", "accountRef");

    awaitReady(account.edit("spec: {allowedNamespaces: []}"));
    declare("");
    assertThat(awaitReason(resource, "AccountNotAllowed").getMessage())
        .contains(namespace, "allowedNamespaces");

    account.edit(
        "spec: {allowedNamespaces: ['*'], allowedClusters: ['arn:aws:eks:*:*:cluster/dev-*']}");
    awaitCondition(
        resource, "the cluster to be refused", it -> it.getMessage().contains("allowedClusters"));
    awaitReady(account);
    // The account's own check, once for each of its two edits.
    assertThat(awsCalls(mark))
        .map(Call::operation)
        .containsExactly("GetCallerIdentity", "GetCallerIdentity");
    assertThat(account.finalizers()).isEmpty();
    assertThat(traffic.since(mark, target::received)).isEmpty();

    account.edit("spec: {allowedClusters: ['arn:aws:eks:*:*:cluster/pro*']}");
    awaitReady(resource);
  }

  @Test
  void aResourceThatIsNotPermittedHasNoClaim() {
    var intruder = declare("a-first", "accountRef: {name: missing}");
    awaitReason(intruder, "AccountNotFound");
    var resource = connect("");

    disconnect(resource);

    assertThat(roles()).isEmpty();
  }

  @Test
  void aDeletedAccountStaysForItsUsersAndServesOnlyTheirRemovals() {
    var mark = traffic.mark();
    var resource = connect("");
    var addon =
        applyCoral(
            "CoralAddon",
            "classes",
            "clusterRef: {name: prod}, priorityClasses: {high: {value: 1000}}");
    awaitReady(addon);
    var bystander = declare("bystander", "mode: Plan");
    awaitCondition(bystander, "a plan", it -> it.getType().equals("Ready"));
    awaitInUse();
    // The clusters' one look-up in their region. They cause no check of the account.
    assertThat(traffic.since(mark, calling("GetCallerIdentity"))).hasSize(1);
    disconnect(bystander);
    var manifest = (ObjectNode) account.get();
    manifest.putObject("metadata").put("name", namespace);
    var pods = target.agentPodHistory();

    account.delete();
    assertThat(awaitReason(account, "WaitingForDependents").getMessage())
        .endsWith("CoralAddon %1$s/classes, CoralCluster %1$s/prod.".formatted(namespace));
    assertThat(awaitReason(resource, "AccountNotFound").getMessage()).contains("being deleted");
    var calledOff = traffic.mark();
    callOffAsAdvised();
    apply(manifest.toString());
    awaitReady(resource);
    awaitReady(addon);
    assertThat(writesSince(calledOff)).isEmpty();
    assertThat(target.agentPodHistory()).isEqualTo(pods);

    awaitInUse();
    account.delete();
    resource.delete();
    awaitCondition(
        account,
        "only the add-on to keep it",
        it -> it.getMessage().endsWith(": CoralAddon %s/classes.".formatted(namespace)));
    assertThat(roles()).isEmpty();
    addon.delete();
    awaitGone(account);
  }

  @Test
  void anAccountThatIsGoneDoesNotHoldUpTheCleanUpInTheCluster() {
    kubeconfigSecret("kubeconfig", target);
    var resource = connect("kubeconfigSecretRef: {name: kubeconfig}");
    var credential = target.agentCredential().orElseThrow();
    var manifest = (ObjectNode) account.get();

    awaitInUse();
    account.delete();
    callOffAsAdvised();
    awaitReason(resource, "AccountNotFound");
    resource.delete();
    await(
        "the hand-back",
        () ->
            target
                .client()
                .apiextensions()
                .v1()
                .customResourceDefinitions()
                .list()
                .getItems()
                .isEmpty());
    assertThat(awaitReason(resource, "AccountNotFound").getMessage())
        .contains("Left to do", "Orphan");
    assertThat(sandbox.controlPlane().isConnected(credential)).isFalse();
    assertThat(roles()).containsExactly(ROLE);

    manifest.putObject("metadata").put("name", namespace);
    apply(manifest.toString());
    awaitGone(resource);
    assertThat(roles()).isEmpty();
  }

  @Test
  void anAgentThatWillNotStopLosesItsRightsFirstAndMinimumsAreCheckedAgain() {
    var resource = connect("");
    var hold = target.workloads().holdTermination();
    resource.delete();
    awaitCondition(resource, "a wait for the pod", it -> it.getMessage().contains("pod to stop"));
    assertThat(roles()).containsExactly(ROLE);

    awaitReason(resource, "AgentNotStopped");
    assertThat(roles()).isEmpty();

    // The revocation has not reached the agent yet.
    addLoweredGroup();
    await(
        "the minimum to be put back",
        () ->
            aws.autoScaling("eu-west-1")
                    .describeAutoScalingGroups()
                    .autoScalingGroups()
                    .getFirst()
                    .minSize()
                == 3);

    hold.close();
    awaitGone(resource);
  }

  private void awaitInUse() {
    await("the account's finalizer", () -> !account.finalizers().isEmpty());
  }

  /** Runs the command that the deleted account's message gives. */
  private void callOffAsAdvised() {
    var message = awaitReason(account, "WaitingForDependents").getMessage();
    var command = message.replaceFirst(".*run kubectl (.*) and apply.*", "$1");
    management().kubectl(command.replace("'", "").split(" ", -1));
    awaitGone(account);
  }
}
