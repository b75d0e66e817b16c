package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.scenario.rights.Rights;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** spec.helm on AKS, with an existing managed identity. */
class AksChartTest extends AksTest {
  @BeforeEach
  void declareCluster() {
    account.edit("spec: {allowedIdentities: ['*/userAssignedIdentities/allowed-*']}");
    applyCoral(
        "CoralCluster",
        "prod",
        "clusterResourceId: '%s', accountRef: {name: %s}".formatted(prod.id(), namespace));
  }

  private String identity(String name) {
    var id = prod.groupId() + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/" + name;
    createIdentity(id, Map.of());
    letPass(LAG);
    return id;
  }

  private KubeObject app(String identity) {
    return applyCoral(
        "CoralAddon",
        "app",
        "clusterRef: {name: prod}, role: {managedIdentity: '%s'}".formatted(identity),
        PlainChart.spec(sandbox));
  }

  @Test
  void podsFollowTheIdentityAndOnlyTheOperatorsCredentialIsEverWritten() {
    var first = identity("allowed-first");
    var second = identity("allowed-second");
    tenant.put(
        first + "/federatedIdentityCredentials/theirs",
        Map.of(
            "properties",
            Map.of(
                "issuer",
                "https://ci.example.com",
                "subject",
                "deploy",
                "audiences",
                List.of("api://AzureADTokenExchange"))));
    var app = ready(app(first));
    assertPodsHave(first);
    assertThat(subjects(first))
        .containsExactlyInAnyOrder("deploy", "system:serviceaccount:kube-system:app");

    var mark = traffic.mark();
    recheck(
        app.edit(
            "spec: {role: {managedIdentity: '%s'}}".formatted(first.toUpperCase(Locale.ROOT))));
    assertThat(writesSince(mark)).isEmpty();

    ready(
        app.editStatus("status: null")
            .edit(
                "spec: {values: {image: 'app:2'}, role: {managedIdentity: '%s'}}"
                    .formatted(second)));
    assertPodsHave(second);
    assertThat(subjects(first)).containsExactly("deploy");

    ready(app.edit("spec: {role: null}"));
    assertThat(subjects(second)).isEmpty();
    assertThat(pods())
        .isNotEmpty()
        .allSatisfy(pod -> assertThat(Target.environment(pod)).isEmpty());

    ready(app.edit("spec: {role: {managedIdentity: '%s'}}".formatted(first)));
    disconnect(app);
    assertThat(subjects(first)).containsExactly("deploy");
    Rights.assertEnough(traffic, start, "azure", "cluster", "chart-identities");
    assertThat(cloudWritesSince(start))
        .allMatch(operation -> operation.contains("federatedIdentityCredentials"));
  }

  @Test
  void nothingIsWrittenForAnIdentityThatCannotBeUsed() {
    var app = app(identity("admin"));
    assertThat(awaitReason(app, "RoleNotAllowed").getMessage()).contains("spec.allowedIdentities");

    var allowed = identity("allowed-reader");
    assertThat(awaitReason(app(allowed + "-typo"), "InvalidSpec").getMessage())
        .contains("Azure does not have");
    prod.withoutWorkloadIdentity();
    letPass(LAG);
    awaitReason(app(allowed), "WorkloadIdentityDisabled");

    assertThat(writesSince(start)).isEmpty();
  }

  private void assertPodsHave(String identity) {
    assertThat(
            target
                .object("batch/v1", "CronJob", "kube-system", "app")
                .at("/spec/jobTemplate/spec/template/metadata/labels")
                .has("azure.workload.identity/use"))
        .isTrue();
    assertThat(pods())
        .isNotEmpty()
        .allSatisfy(
            pod -> {
              assertThat(pod.getMetadata().getLabels())
                  .containsEntry("azure.workload.identity/use", "true");
              assertThat(Target.environment(pod))
                  .containsEntry(
                      "AZURE_CLIENT_ID",
                      tenant.get(identity).orElseThrow().at("/properties/clientId").asText());
            });
  }

  private List<Pod> pods() {
    return target.client().pods().inNamespace("kube-system").list().getItems();
  }

  private List<String> subjects(String identity) {
    return tenant.federatedCredentials(identity).stream()
        .map(credential -> credential.at("/properties/subject").asText())
        .toList();
  }
}
