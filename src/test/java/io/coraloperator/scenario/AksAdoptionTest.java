package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.scenario.rights.Rights;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clusters that the vendor's Terraform module or zoorikctl gave an identity. */
@SmallChart
class AksAdoptionTest extends AksTest {
  private static final String CLIENT_ID = "azure.workload.identity/client-id";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTerraformClusterKeepsWhatItHasWithNoWriteAndNoRestart(boolean lowering) {
    var actions = lowering ? V2_ACTIONS : V1_ACTIONS;
    terraform(lowering ? V2 : V1, actions);
    installAgentAs(identity());

    ready(connect(prod, "agent: {connectTokenSecretRef: null}"));
    assertThat(cloudWritesSince(start)).isEmpty();
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(actions);
    assertThat(target.agentPodHistory()).hasSize(1);
  }

  @Test
  void anAgentThatRunsAsAnotherIdentityIsMovedOnlyWhenAsked() {
    var other = createIdentity(prod.agentIdentityId() + "-reused", Map.of());
    installAgentAs(other);

    var cluster = connect(prod, "agent: {connectTokenSecretRef: null}");

    assertThat(awaitReason(cluster, "ForeignObject").getMessage())
        .contains(other.at("/properties/clientId").asText(), "remove the annotation " + CLIENT_ID);
    assertThat(cloudWritesSince(start)).isEmpty();
    assertThat(target.agentPodHistory()).hasSize(1);

    target
        .object("v1", "ServiceAccount", "zoorik-agent", "zoorik-agent")
        .edit("metadata: {annotations: {%s: null}}".formatted(CLIENT_ID));
    recheck(cluster);

    assertThat(Target.environment(target.agentPodHistory().getLast()))
        .containsEntry("AZURE_CLIENT_ID", identity().at("/properties/clientId").asText());
  }

  @Test
  void aSuppliedRoleThatHasGrownWiderStallsAndIsStillRevoked() {
    // An assignment that Azure still lists is deleted again, and this test counts the writes.
    tenant.behaviour().assignmentLag = Duration.ZERO;
    var role = terraform("Named by the team", V2_ACTIONS);
    var cluster = ready(connect(prod, "aks: {roleDefinitionId: '%s'}".formatted(role)));

    setActions(role, List.of("Microsoft.ContainerService/*"));
    reconcile(cluster);
    assertThat(awaitReason(cluster, "InvalidSpec").getMessage())
        .contains("also has Microsoft.ContainerService/*");
    reconcile(cluster.editStatus("status: null"));

    disconnect(cluster);
    assertThat(prod.agentActions()).isEmpty();
    assertThat(cloudWritesSince(start)).containsExactly("DELETE roleAssignments");
  }

  @Test
  void extrasAreLeftAndReportedAndADisconnectRevokesOnlyCoralsRights() {
    var role = terraform("Named by the team", V2_ACTIONS);
    tenant.edit(
        prod.agentIdentityId(), it -> it.withObject("/tags").put("zoorik-created-by", "zoorikctl"));
    trust("builds", "https://ci.example", "pipeline");
    assign(
        defineRole(
            "Zoorik Spot Capacity Reader v1",
            List.of("Microsoft.Compute/locations/usages/read"),
            prod.subscriptionId()),
        prod.subscriptionId());
    var extra =
        assign(defineRole("Log reader", List.of("logs/read"), prod.subscriptionId()), prod.id());
    var stranger = createIdentity(prod.agentIdentityId() + "-not", Map.of());
    var strangers = assign(role, prod.id(), stranger.at("/properties/principalId").asText());
    var before = identity();

    var cluster = ready(connect(prod));
    assertThat(cloudWritesSince(start)).isEmpty();
    assertThat(cluster.condition("IdentityReady").orElseThrow().getMessage())
        .contains("pipeline", "Log reader");

    // Naming an extra role in the manifest does not make it Coral's.
    var logReader = tenant.get(extra).orElseThrow().at("/properties/roleDefinitionId").asText();
    awaitReason(
        cluster.edit("spec: {aks: {roleDefinitionId: '%s'}}".formatted(logReader)), "InvalidSpec");

    disconnect(cluster);
    assertThat(tenant.roleAssignments(prod.subscriptionId()))
        .containsExactlyInAnyOrder(
            tenant.get(extra).orElseThrow(), tenant.get(strangers).orElseThrow());
    assertThat(identity()).isEqualTo(before);
    assertThat(credentialNames()).containsExactlyInAnyOrder("builds", "zoorik-agent");
  }

  @Test
  void missingRightsAreAddedWithoutSwitchingLoweringOn() {
    var role = terraform(V1, V1_ACTIONS);
    defineRole(V2, V2_ACTIONS, prod.subscriptionId());
    trust("zoorik-agent", "https://the-cluster-before.example/", SUBJECT);
    setActions(role, V1_ACTIONS.subList(0, 2));
    var cluster = ready(connect(prod));
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);

    tenant.delete(prod.agentIdentityId());
    recheck(cluster);
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);
  }

  @Test
  void whatTerraformDestroysComesBackWithoutLoweringEvenOnceStatusIsLost() {
    var role = terraform(V1, V1_ACTIONS);
    var cluster = ready(connect(prod));

    tenant.delete(tenant.roleAssignments(prod.id()).getFirst().path("id").asText());
    tenant.delete(role);
    tenant.delete(prod.agentIdentityId());
    recheck(cluster);
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);

    reconcile(cluster.editStatus("status: null"));
    recheck(cluster);
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);
  }

  @Test
  void aDeletedAssignmentComesBackWithTheRoleThatItHad() {
    terraform(V2, V2_ACTIONS);
    var cluster = ready(connect(prod));

    tenant.delete(tenant.roleAssignments(prod.id()).getFirst().path("id").asText());
    recheck(cluster);
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V2_ACTIONS);
  }

  @Test
  void lowerMinimumsFalseTakesTheRightAwayEvenThroughAnEditedRole() {
    terraform(V2, V2_ACTIONS);
    var cluster = ready(connect(prod, "agent: {lowerMinimums: false}"));
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);

    setActions(roleId(V1), V2_ACTIONS);
    recheck(cluster);
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);
  }

  @Test
  void aClusterThatIsGoneLosesTheAssignmentAndKeepsTheIdentity() {
    terraform(V2, V2_ACTIONS);
    var cluster = ready(connect(prod));

    prod.delete();
    disconnectGone(cluster);
    assertThat(tenant.roleAssignments(prod.subscriptionId())).isEmpty();
    assertThat(tenant.get(prod.agentIdentityId())).isPresent();
  }

  private void installAgentAs(JsonNode identity) {
    target.helm(
        "install",
        "coral-agent",
        agentChart().reference(),
        "--version=" + agentChart().version(),
        "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
        "--set=clusterResourceId=" + prod.id(),
        "--set=connectToken.value=" + sandbox.controlPlane().issueToken(),
        "--set=serviceAccount.annotations.%s=%s"
            .formatted(
                CLIENT_ID.replace(".", "\\."), identity.at("/properties/clientId").asText()));
    await("the agent to enrol", () -> target.agentCredential().isPresent());
  }

  /** What the vendor's module creates. Returns the role's id. */
  private String terraform(String roleName, List<String> actions) {
    createIdentity(
        prod.agentIdentityId(), Map.of("zoorik-cluster", prod.id().toLowerCase(Locale.ROOT)));
    trust("zoorik-agent", prod.issuer(), SUBJECT);
    var role = defineRole(roleName, actions, prod.subscriptionId());
    assign(role, prod.id());
    return role;
  }

  @Test
  void anAdoptedIdentityThatIsMadeTheOperatorsOwnIsKeptExactlyAndDeleted() {
    terraform(V1, V1_ACTIONS);
    trust("builds", "https://ci.example", "pipeline");
    var cluster = ready(connect(prod));

    awaitReason(cluster.edit("spec: {mode: Plan, agent: {ownIdentity: true}}"), "ChangesPending");
    assertThat(plan(cluster))
        .containsExactly(
            "Update Managed identity zoorik-agent-Prod",
            "Delete Federated credential zoorik-agent-Prod/builds");
    ready(cluster.edit("spec: {mode: Apply}"));
    recheck(cluster);
    assertThat(credentialNames()).containsExactly("zoorik-agent");
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);

    disconnect(cluster);
    assertThat(tenant.get(prod.agentIdentityId())).isEmpty();
  }

  @Test
  void theRoleForSpotCapacityIsGrantedKeptAndTakenAsDeclared() {
    var cluster = ready(connect(prod, "aks: {spotCapacity: true}"));
    assertThat(role("Zoorik Spot Capacity Reader v1").toString())
        .contains("placementScores/generate/action");
    assertThat(tenant.roleAssignments(prod.subscriptionId())).hasSize(2);

    ready(cluster.edit("spec: {aks: {spotCapacity: null}}"));
    assertThat(tenant.roleAssignments(prod.subscriptionId())).hasSize(2);
    ready(cluster.edit("spec: {aks: {spotCapacity: false}}"));
    assertThat(tenant.roleAssignments(prod.subscriptionId())).hasSize(1);

    disconnect(ready(cluster.edit("spec: {aks: {spotCapacity: true}}")));
    assertThat(tenant.roleAssignments(prod.subscriptionId())).isEmpty();
    Rights.assertEnough(traffic, start, "azure", "cluster", "agent", "shared-role");
  }
}
