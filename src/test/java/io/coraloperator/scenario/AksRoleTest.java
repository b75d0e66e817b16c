package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Json;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The one role that a whole tenant shares. */
@SmallChart
@Quick
class AksRoleTest extends AksTest {
  @Override
  ClusterHost hostOfProd() {
    return sandbox.lightClusters().add();
  }

  @Test
  void clustersInTwoSubscriptionsStartTogetherAndOneLeaves() {
    var staging = another(tenant.newSubscription(), "staging");

    var first = connect(prod);
    var second = connect(staging);
    awaitReady(first);
    ready(second);
    disconnect(first);
    letPass(LAG);
    assertThat(tenant.customRoles()).hasSize(1);
    assertThat(scopes(V2))
        .containsExactlyInAnyOrder(prod.subscriptionId(), staging.subscriptionId());
    assertThat(staging.agentActions()).containsAll(V2_ACTIONS);
    assertThat(prod.agentActions()).isEmpty();
  }

  @Test
  void aRoleElsewhereIsFoundAndAScopeLostToAnotherWriterIsAddedAgain() {
    tenant.application().deny("Microsoft.Authorization", newScope());
    var home = newScope();
    var third = newScope();
    IntStream.range(0, 3).forEach(i -> defineRole("Other " + i, List.of("a/read"), home));
    var shouted = V2_ACTIONS.stream().map(action -> action.toUpperCase(Locale.ROOT)).toList();
    var role = defineRole(V2, shouted, home);
    traffic
        .on(arm("PUT roleDefinitions"))
        .times(1)
        .after(
            () ->
                tenant.edit(
                    role,
                    it ->
                        it.withObject("/properties")
                            .set("assignableScopes", Json.tree(List.of(home, third)))));

    ready(connect(prod));
    assertThat(role).endsWith(role(V2).path("name").asText());
    assertThat(scopes(V2)).containsExactly(home, third, prod.subscriptionId());
  }

  @Test
  void aRoleThatTheAccountCannotSeeIsNamedWithTheCure() {
    var hidden = newScope();
    defineRole(V2, V2_ACTIONS, hidden);
    tenant.application().deny("Microsoft.Authorization", hidden);

    awaitCondition(connect(prod), "the cure", it -> it.getMessage().contains("assignable scopes"));
    assertThat(scopes(V2)).containsExactly(hidden);
  }

  @Test
  void anotherPersonsRoleOfThatNameIsNeitherChangedNorAssigned() {
    defineRole(V2, List.of("*"), prod.subscriptionId());

    assertThat(awaitReason(connect(prod), "ForeignObject").getMessage()).contains(V2, "also has *");
    assertThat(writesSince(start)).isEmpty();
  }

  @Test
  void aSuppliedRoleMustHaveExactlyCoralsActions() {
    var wide =
        defineRole(
            "Wide",
            Stream.concat(V2_ACTIONS.stream(), Stream.of("*/write")).toList(),
            prod.subscriptionId());
    var exact = defineRole("Exact", V2_ACTIONS, prod.subscriptionId());
    var cluster = connect(prod, "aks: {roleDefinitionId: '%s'}".formatted(wide));
    assertThat(awaitReason(cluster, "InvalidSpec").getMessage()).contains("also has */write");

    cluster.edit("spec: {aks: {roleDefinitionId: '%s'}}".formatted(UUID.randomUUID()));
    assertThat(awaitReason(cluster, "InvalidSpec").getMessage()).contains("no such custom role");

    cluster.edit(
        "spec: {aks: {roleDefinitionId: '%s'}, agent: {lowerMinimums: false}}"
            .formatted(exact.toUpperCase(Locale.ROOT)));
    assertThat(awaitReason(cluster, "InvalidSpec").getMessage()).contains(LOWERING);
    assertThat(writesSince(start)).isEmpty();

    ready(cluster.edit("spec: {agent: {lowerMinimums: null}}"));
    assertThat(exact).endsWith(cluster.at("/status/roleDefinitionId").asText());
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V2_ACTIONS);
    assertThat(cloudWritesSince(start)).doesNotContain("PUT roleDefinitions");
  }

  @Test
  void assignableScopesStayInsideTheAccountAndAreNeverRemoved() {
    var allowed = newScope();
    account.edit(
        "spec: {allowedClusters: ['%s/*', '%s/resourceGroups/dev/*']}"
            .formatted(prod.subscriptionId(), allowed));
    var cluster = connect(prod, "aks: {roleAssignableScopes: ['/']}");
    assertThat(awaitReason(cluster, "InvalidSpec").getMessage()).contains("roleAssignableScopes");
    for (var outside :
        List.of(newScope(), "/providers/Microsoft.Management/managementGroups/all")) {
      cluster.edit("spec: {aks: {roleAssignableScopes: ['%s']}}".formatted(outside));
      assertThat(awaitReason(cluster, "AccountNotAllowed").getMessage()).contains(outside);
    }
    assertThat(writesSince(start)).isEmpty();

    ready(cluster.edit("spec: {aks: {roleAssignableScopes: ['%s/']}}".formatted(allowed)));
    ready(cluster.edit("spec: {aks: {roleAssignableScopes: []}}"));
    assertThat(scopes(V2)).containsExactlyInAnyOrder(allowed, prod.subscriptionId());
  }

  private String newScope() {
    return "/subscriptions/" + tenant.newSubscription();
  }
}
