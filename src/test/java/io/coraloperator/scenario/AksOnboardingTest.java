package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.scenario.rights.Rights;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

@SmallChart
@Quick
class AksOnboardingTest extends AksTest {
  @Test
  void oneManifestGivesTheAgentItsIdentityAndThenCostsFiveReads() {
    // Writes are counted here, and the operator repeats one until Azure shows it.
    tenant.behaviour().everythingTakes(Duration.ZERO);

    var cluster = ready(connect(prod));

    var clientId = identity().at("/properties/clientId").asText();
    assertThat(identity().path("name").asText()).isEqualTo("zoorik-agent-Prod");
    assertThat(identity().path("location").asText()).isEqualTo("westeurope");
    assertThat(identity().path("tags"))
        .isEqualTo(
            Json.tree(
                Map.of(
                    "zoorik-cluster",
                    prod.id(),
                    "zoorik-created-by",
                    "coral-operator",
                    "team",
                    "platform")));
    assertThat(credentialNames()).containsExactly("zoorik-agent");
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V2_ACTIONS);
    assertThat(scopes(V2)).containsExactly(prod.subscriptionId());
    assertThat(tenant.roleAssignments(prod.subscriptionId()))
        .singleElement()
        .satisfies(
            it -> assertThat(it.at("/properties/scope").asText()).isEqualToIgnoringCase(prod.id()),
            it ->
                assertThat(it.at("/properties/principalType").asText())
                    .isEqualTo("ServicePrincipal"));
    assertThat(cluster.at("/status/clientId").asText()).isEqualTo(clientId);
    assertThat(cluster.at("/status/roleDefinitionId")).isEqualTo(role(V2).path("name"));
    assertThat(target.agentPodHistory())
        .singleElement()
        .satisfies(
            pod -> assertThat(Target.environment(pod)).containsEntry("AZURE_CLIENT_ID", clientId));
    assertThat(cloudWritesSince(start)).hasSize(4);
    assertSettled(cluster);
  }

  @Test
  void anAutomaticClusterThatForbidsWebhooksGetsNoIdentity() {
    prod.makeAutomatic();
    var forbidden =
        Json.object()
            .put("apiVersion", "v1")
            .put("kind", "Status")
            .put("code", 403)
            .put("message", "mutating admission is not allowed");
    var ban =
        traffic
            .on(call -> call.operation().equals("POST mutatingwebhookconfigurations"))
            .answer(Response.json(403, forbidden));

    var cluster = connect(prod);

    assertThat(awaitStalled(cluster).getMessage())
        .contains("AKS Automatic", "1.36", "mutating admission is not allowed");
    assertThat(cloudWritesSince(start)).isEmpty();
    ban.close();
    ready(cluster);
  }

  @Test
  void withoutLoweringTheAgentGetsTheNarrowerRoleAtTheSameCost() {
    var cluster = ready(connect(prod, "agent: {lowerMinimums: false}"));

    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);
    assertThat(tenant.customRoles()).containsExactly(role(V1));
    assertSettled(cluster);
  }

  @Test
  void anIdInAnotherLetterCaseGivesTheSameResult() {
    var cluster = ready(connect(prod, "clusterResourceId: " + prod.id().toUpperCase(Locale.ROOT)));

    assertThat(identity().path("name").asText()).isEqualTo("zoorik-agent-Prod");
    assertThat(identity().at("/tags/zoorik-cluster").asText()).isEqualTo(prod.id());
    assertSettled(cluster);
    disconnect(cluster);
    assertThat(tenant.get(prod.agentIdentityId())).isEmpty();
    assertThat(tenant.roleAssignments(prod.subscriptionId())).isEmpty();
  }

  @Test
  void aPlanListsWhatDependsOnThingsNotYetMadeAndWritesNothing() {
    prod.withoutWorkloadIdentity();
    var cluster = connect(prod, "mode: Plan, aks: {enableWorkloadIdentity: true}");
    await(
        "a warning in the plan",
        () -> cluster.at("/status/plan").toString().contains("restarts the API server"));
    Rights.assertEnough(traffic, start, "azure", "plan");

    awaitReason(cluster, "ChangesPending");
    assertThat(plan(cluster))
        .startsWith(
            "Update AKS cluster Prod",
            "Create Managed identity zoorik-agent-Prod",
            "Create Federated credential zoorik-agent-Prod/zoorik-agent",
            "Create Role definition " + V2,
            "Create Role assignment of " + V2);
    assertThat(writesSince(start)).isEmpty();
  }

  @Test
  void workloadIdentityIsTurnedOnOnlyWhenAsked() {
    prod.withoutWorkloadIdentity();
    var before = tenant.get(prod.id()).orElseThrow().path("properties");
    var cluster = connect(prod);

    assertThat(awaitReason(cluster, "WorkloadIdentityDisabled").getMessage())
        .contains("--enable-oidc-issuer", "enableWorkloadIdentity", "restarts the API server");
    assertThat(writesSince(start)).isEmpty();

    ready(cluster.edit("spec: {aks: {enableWorkloadIdentity: true}}"));
    assertThat(cloudWritesSince(start)).containsOnlyOnce("PUT managedClusters");
    assertThat(prod.agentActions()).containsAll(V2_ACTIONS);
    assertThat(tenant.get(prod.id()).orElseThrow().at("/properties/aadProfile"))
        .isEqualTo(before.path("aadProfile"));
    Rights.assertEnough(
        traffic, start, "azure", "cluster", "agent", "shared-role", "workload-identity");
  }

  @Test
  void aDeniedActionNamesThePrincipalAndTheCure() {
    var action = "Microsoft.Authorization/roleAssignments/write";
    tenant.application().deny(action, prod.subscriptionId());
    var cluster = connect(prod);

    assertThat(awaitReason(cluster, "CloudAccessDenied").getMessage())
        .contains(
            action,
            tenant.application().objectId(),
            "az role assignment create --assignee " + tenant.application().clientId());
    assertThat(target.agentPodHistory()).isEmpty();

    tenant.application().allowEverything();
    awaitReady(cluster);
  }

  @Test
  void anotherPersonsIdentityIsNeverWrittenTo() {
    var theirs = createIdentity(prod.agentIdentityId(), Map.of("zoorik-cluster", prod.id() + "2"));
    var cluster = connect(prod);

    assertThat(awaitReason(cluster, "ForeignObject").getMessage()).contains("zoorik-agent-Prod");
    disconnect(cluster);
    assertThat(writesSince(start)).isEmpty();
    assertThat(identity()).isEqualTo(theirs);
  }

  private void assertSettled(KubeObject cluster) {
    reconcile(cluster);
    var mark = traffic.mark();
    reconcile(cluster);
    assertThat(writesSince(mark)).isEmpty();
    assertThat(traffic.since(mark, call -> call.service().equals("arm"))).hasSize(5);
  }
}
