package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.scenario.ArgoHealth.Health;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What Argo CD would show for every version of a resource that the API server has stored. */
class ArgoHealthTest extends EksSandboxTest {
  private final List<JsonNode> versions = new CopyOnWriteArrayList<>();
  private ArgoHealth argo;

  @BeforeEach
  void patchArgo() {
    argo = new ArgoHealth(sandbox, namespace);
  }

  @Test
  void aRefusedEditIsNeverHealthyAndItsRevertHeals() {
    try (var _ = recordVersions()) {
      var resource = declare("mode: Plan");
      awaitReason(resource, "ChangesPending");
      assertThat(story(resource)).containsExactly("Progressing", "Suspended");

      awaitReady(resource.edit("spec: {mode: Apply}"));
      assertThat(story(resource)).containsExactly("Progressing", "Healthy");

      aws.deny("iam:PutRolePolicy");
      awaitStalled(resource.edit("spec: {agent: {lowerMinimums: false}}"));
      assertThat(story(resource)).containsExactly("Progressing", "Degraded");
      assertThat(argo.of(resource.get()).message()).contains("AWS denies iam:PutRolePolicy");

      awaitReady(resource.edit("spec: {agent: {lowerMinimums: null}}"));
      assertThat(story(resource)).containsExactly("Progressing", "Healthy");

      awaitReason(resource.edit("spec: {suspend: true}"), "Suspended");
      assertThat(story(resource)).containsExactly("Progressing", "Suspended");

      // One generation for the manifest and one for each edit: the operator wrote to no spec.
      assertThat(resource.at("/metadata/generation").asInt()).isEqualTo(5);
    }
  }

  @Test
  void aHeldDeletionDegradesItsAccountSinceArgoChecksNothingThatIsBeingDeleted() {
    var resource = connect("");
    var renamed = declare("renamed", "accountRef: {name: missing}");
    awaitStalled(renamed);
    resource.deleteUnconfirmed();
    awaitReason(resource, "RemovalHeld");

    var held = awaitCondition(account, "RemovalsHeld", "True").getMessage();
    assertThat(held).startsWith("1 removal is held");
    assertThat(argo.of(account.get())).isEqualTo(new Health("Degraded", held));
    assertThat(operator().metrics()).contains("coral_removals_held{kind=\"CoralCluster\"} 1.0");

    awaitGone(resource.edit("spec: {deletionPolicy: Orphan}"));
    await("the account to heal", () -> argo.of(account.get()).status().equals("Healthy"));
    await("the account to be free", () -> account.finalizers().isEmpty());
  }

  @Test
  void everyKindHasACheck() {
    assertThat(argo.of(account.get()).status()).isEqualTo("Healthy");
    account.edit("spec: {aws: {credentialsSecretRef: {name: missing}}}");
    var fault = awaitStalled(account).getMessage();
    assertThat(argo.of(account.get())).isEqualTo(new Health("Degraded", fault));
    var pool =
        apply(
            "{apiVersion: coral-operator.io/v1alpha1, kind: CoralNodePool, metadata: {name: work}, spec: {clusterRef: {name: missing}, name: work, size: 1}}");
    var cause = awaitStalled(pool).getMessage();
    assertThat(argo.of(pool.get())).isEqualTo(new Health("Degraded", cause));
    assertThat(
            management()
                .client()
                .apiextensions()
                .v1()
                .customResourceDefinitions()
                .list()
                .getItems())
        // These are never in git.
        .filteredOn(crd -> !crd.getSpec().getNames().getKind().equals("CoralPlan"))
        .isNotEmpty()
        .allSatisfy(
            crd ->
                assertThat(argo.check(crd.getSpec().getNames().getKind()))
                    .isEqualTo(argo.check("CoralCluster")));
  }

  /** The states that the present generation has been through. */
  private List<String> story(KubeObject resource) {
    var now = resource.get();
    await(
        "the watch to catch up",
        () ->
            versions.stream()
                .anyMatch(
                    seen ->
                        seen.at("/metadata/resourceVersion")
                            .equals(now.at("/metadata/resourceVersion"))));
    var states = new ArrayList<String>();
    for (Health health :
        argo.of(
            versions.stream()
                .filter(
                    seen ->
                        seen.at("/metadata/generation").asLong()
                            == now.at("/metadata/generation").asLong())
                .toList())) {
      if (states.isEmpty() || !states.getLast().equals(health.status())) {
        states.add(health.status());
      }
    }
    return states;
  }

  private Watch recordVersions() {
    return management()
        .client()
        .genericKubernetesResources("coral-operator.io/v1alpha1", "CoralCluster")
        .inNamespace(namespace)
        .watch(
            new Watcher<>() {
              @Override
              public void eventReceived(Action action, GenericKubernetesResource resource) {
                versions.add(Json.tree(resource));
              }

              @Override
              public void onClose(WatcherException cause) {}
            });
  }
}
