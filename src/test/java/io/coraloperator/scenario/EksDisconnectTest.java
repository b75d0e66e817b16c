package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.aws.AwsError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SmallChart
class EksDisconnectTest extends EksSandboxTest {

  @Test
  void aRoleWithOtherPoliciesGoesBeforeTheFinalizer() {
    var resource = connect("");
    awaitReason(resource.edit("spec: {mode: Plan}"), "Reconciled");
    putPolicy(ROLE, "first", OTHER_POLICY);
    putPolicy(ROLE, "second", OTHER_POLICY);
    var start = traffic.mark();

    resource.delete();
    await("a plan of the removal", () -> plan(resource).contains("Delete IAM role " + ROLE));
    assertThat(writesSince(start)).isEmpty();

    aws.fail(
        "iam:DeleteRole",
        new AwsError(409, "DeleteConflict", "Cannot delete entity, must delete policies first."));
    resource.edit("spec: {mode: Apply}");
    awaitCondition(resource, "the conflict", it -> it.getMessage().contains("DeleteConflict"));
    assertThat(policyNames(ROLE)).isEmpty();

    aws.allow("iam:DeleteRole");
    awaitGone(resource);
    assertThat(roles()).isEmpty();
  }

  @Test
  void aNameThatIamRefusesOnEveryCallDoesNotHoldTheDeletion() {
    var refusal =
        new AwsError(400, "ValidationError", "The specified value for roleName is invalid.");
    traffic
        .on(call -> call.service().equals("iam") && call.subject().equals("refused"))
        .answer(refusal.from("iam"));
    var resource = declare("eks: {roleName: refused}");

    assertThat(awaitReason(resource, "CloudRejected").getMessage()).contains("roleName is invalid");

    disconnect(resource);
  }

  @Test
  void aLostKubeconfigDoesNotHoldUpTheCloud() {
    var kubeconfig = kubeconfigSecret("kubeconfig", target);
    var resource = connect("kubeconfigSecretRef: {name: kubeconfig}");

    kubeconfig.delete();
    resource.delete();

    await("the role to go", () -> roles().isEmpty());
    awaitCondition(
        resource,
        "the Secret and the way out",
        it ->
            it.getMessage().contains(namespace + "/kubeconfig")
                && it.getMessage().contains("Orphan"));
    assertThat(associations()).isEmpty();
    kubeconfigSecret("kubeconfig", target);
    awaitGone(resource);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClusterThatIsGoneFinishesDeletingWithItsRole(boolean kubeconfigGoneToo) {
    var kubeconfig = kubeconfigSecret("kubeconfig", target);
    var resource = connect(kubeconfigGoneToo ? "kubeconfigSecretRef: {name: kubeconfig}" : "");

    cluster.delete();
    kubeconfig.delete();
    resource.delete();
    await("the first not-found", () -> resource.at("/status/disconnect").has("notFoundSince"));
    awaitGone(resource);
    assertThat(roles()).isEmpty();
  }

  @Test
  void orphanLeavesEverythingAndANewManifestTakesItBack() {
    var resource = connect("deletionPolicy: Orphan, eks: {roleName: custom}");
    int pods = target.agentPodHistory().size();
    var start = traffic.mark();

    disconnect(resource);
    var restored = connect("");

    assertThat(awsWrites(start)).isEmpty();
    assertThat(target.agentPodHistory()).hasSize(pods);

    awaitReady(restored.confirmRemoval().edit("spec: {agent: null}"));
    assertThat(roles()).isEmpty();
    assertThat(restored.status().has("roleArn")).isFalse();
  }
}
