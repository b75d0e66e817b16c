package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.Management;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A resource that loses its namespace, its CRD or its operator goes, and leaves what it made. */
class RemovalReleaseTest extends RemovalTest {

  @Test
  void deletingTheNamespaceLeavesEverythingButWhatIsConfirmed() {
    addSecondCluster();
    var bare = applyAgentOnlyCluster("bare", second);
    var classes = addon("bare");
    var confirmed = connect("").confirmRemoval();
    awaitReady(bare);
    awaitReady(classes);
    awaitReason(classes.edit("spec: {suspend: true}"), "Suspended");
    // The account's Secret is kept where the operator's own are, so it outlasts the namespace.
    management().secret(Management.OPERATOR_NAMESPACE, "aws", aws.secretData());
    account.edit(
        "spec: {aws: {credentialsSecretRef: {namespace: %s}}}"
            .formatted(Management.OPERATOR_NAMESPACE));
    var credential = second.agentCredential();
    var mark = traffic.mark();

    var doomed = management().createNamespace(namespace);
    doomed.delete();
    awaitGone(doomed);

    assertThat(confirmed.exists()).isFalse();
    assertThat(roles()).isEmpty();
    assertThat(target.agentCredential()).isEmpty();
    assertThat(operator().log())
        .contains(namespace + "/bare: Released: Its namespace is being deleted");

    management().createNamespace(namespace);
    kubeconfigSecret("kubeconfig", second);
    awaitReady(
        applyCoral(
            "CoralCluster",
            "bare",
            "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("none")));
    awaitReady(addon("bare"));
    assertThat(second.agentCredential()).isEqualTo(credential);
    assertThat(writesSince(mark)).noneMatch(second::received);
  }

  @Test
  @EndToEnd
  void deletingTheDefinitionsLeavesEverythingAndFinishes() {
    var fleet = List.of(declare("").confirmRemoval(), addon("prod"), pool());
    fleet.forEach(this::awaitReady);
    var accountManifest = (ObjectNode) account.get();
    var mark = traffic.mark();

    try {
      management().kubectl("delete", "--timeout=60s", "-f", "crds");
      assertThat(operator().log())
          .contains(namespace + "/blue: Released: Its CRD is being deleted");

      management().kubectl("apply", "--server-side", "-f", "crds");
      management().kubectl("wait", "--for=condition=Established", "-f", "crds");
      accountManifest.remove("status");
      accountManifest.putObject("metadata").put("name", namespace);
      apply(accountManifest.toString());
      List.of(declare(""), addon("prod"), pool()).forEach(this::awaitReady);
      assertThat(writesSince(mark)).isEmpty();
    } finally {
      // The next test gets the first definitions back, and must not meet watches in back-off.
      operator().kill();
    }
  }

  @Test
  void aClustersSuspendAndPlanFreezeItsAddOnsAndPoolsAndTheirFinalizersCanBeCleared()
      throws IOException {
    var prod = connect("agent: null");
    var parts = List.of(addon("prod"), pool());
    parts.forEach(this::awaitReady);
    var mark = traffic.mark();

    prod.edit("spec: {suspend: true}");
    parts.forEach(
        part ->
            assertThat(awaitReason(part, "Suspended").getMessage())
                .contains("spec.suspend of CoralCluster prod"));
    awaitReason(parts.getFirst().edit("spec: {priorityClasses: {high: {value: 5}}}"), "Suspended");
    awaitReason(parts.getLast().edit("spec: {size: 0}"), "Suspended");

    prod.edit("spec: {suspend: false, mode: Plan}");
    for (var part : parts) {
      assertThat(awaitReason(part, "ChangesPending").getMessage())
          .contains("spec.mode of CoralCluster prod");
      part.delete();
      awaitCondition(
          part, "a held deletion", it -> it.getMessage().contains("Plan mode holds this removal"));
    }

    operator().stop();
    follow("The operator is gone");
    parts.forEach(this::awaitGone);
    assertThat(writesSince(mark)).isEmpty();
  }
}
