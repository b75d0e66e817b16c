package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.azure.ArmError;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.Target;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

@SmallChart
class AksDriftTest extends AksTest {
  @Test
  void whateverIsEditedOrDeletedIsPutBack() {
    // Writes are counted here, and the operator repeats that of a role until Azure shows it.
    tenant.behaviour().roleLag = Duration.ZERO;

    var cluster = ready(connect(prod));
    var drifts = new LinkedHashMap<String, Runnable>();
    drifts.put("a deleted credential", () -> tenant.delete(credentialId("zoorik-agent")));
    drifts.put("an edited credential", () -> trust("zoorik-agent", prod.issuer(), "someone-else"));
    drifts.put("an extra credential", () -> trust("extra", prod.issuer(), "someone-else"));
    drifts.put("a deleted assignment", () -> tenant.delete(assignmentId()));
    drifts.put(
        "a condition",
        () ->
            tenant.edit(
                assignmentId(), it -> it.withObject("/properties").put("condition", "never")));
    drifts.put(
        "an extra assignment",
        () -> assign(defineRole("Wide", List.of("*"), prod.subscriptionId()), prod.groupId()));
    drifts.put("an edited role", () -> setActions(roleId(V2), List.of("*/read")));
    drifts.put(
        "edited tags",
        () ->
            tenant.edit(
                prod.agentIdentityId(),
                it ->
                    it.withObject("/tags")
                        .put("team", "x")
                        .put("cost", "theirs")
                        .remove("zoorik-cluster")));

    drifts.forEach(
        (what, drift) -> {
          drift.run();
          var mark = traffic.mark();
          recheck(cluster);
          assertThat(cloudWritesSince(mark)).as(what).hasSize(1);
          assertThat(prod.agentActions()).as(what).containsExactlyInAnyOrderElementsOf(V2_ACTIONS);
        });
    assertThat(credentialNames()).containsExactly("zoorik-agent");
    assertThat(tenant.get(assignmentId()).orElseThrow().path("properties").has("condition"))
        .isFalse();
    assertThat(identity().path("tags").toString()).contains("platform", "theirs", prod.id());
    await(
        "an event that says what had changed",
        () ->
            cluster.events().stream()
                .anyMatch(it -> it.getMessage().contains("subject: someone-else")));

    tenant.delete(assignmentId());
    tenant.delete(roleId(V2));
    recheck(cluster);
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V2_ACTIONS);
    assertThat(cluster.at("/status/roleDefinitionId")).isEqualTo(role(V2).path("name"));
    assertThat(target.agentPodHistory()).hasSize(1);
  }

  @Test
  void aNewPrincipalGetsANewAssignmentAndTheStaleOneGoes() {
    var cluster = ready(connect(prod));
    var stale = assignmentId();
    var unknown =
        traffic
            .on(arm("PUT roleAssignments"))
            .times(2)
            .answer(new ArmError(400, "PrincipalNotFound", "Not in the directory.").response());

    tenant.delete(prod.agentIdentityId());
    recheck(cluster);
    assertThat(unknown.hits()).isEqualTo(2);
    assertThat(tenant.roleAssignments(prod.id())).hasSize(1);
    assertThat(assignmentId()).isNotEqualToIgnoringCase(stale);
    assertThat(prod.agentActions()).containsAll(V2_ACTIONS);
    assertThat(Target.environment(target.agentPodHistory().getLast()))
        .containsEntry("AZURE_CLIENT_ID", identity().at("/properties/clientId").asText());
  }

  @Test
  void loweringSwitchesBothWaysWithNoGapInRights() {
    var cluster = ready(connect(prod));
    addLoweredPool("work");
    var gap = new AtomicBoolean();
    traffic
        .on(arm("DELETE roleAssignments"))
        .before(
            () -> {
              // Removals then take effect at once, though grants lag.
              tenant.behaviour().assignmentLag = Duration.ZERO;
            });
    traffic
        .on(Call::write)
        .after(() -> gap.compareAndSet(false, !prod.agentActions().containsAll(V1_ACTIONS)));

    ready(cluster.edit("spec: {agent: {lowerMinimums: false}}"));
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V1_ACTIONS);
    assertThat(prod.pool("work").path("minCount").asInt()).isEqualTo(3);
    assertThat(cloudWritesSince(start)).endsWith("DELETE roleAssignments", "PUT agentPools");

    tenant.behaviour().assignmentLag = LAG;
    ready(cluster.edit("spec: {agent: {lowerMinimums: true}}"));
    assertThat(prod.agentActions()).containsExactlyInAnyOrderElementsOf(V2_ACTIONS);
    assertThat(tenant.roleAssignments(prod.id())).hasSize(1);
    assertThat(gap).isFalse();
    assertThat(target.agentPodHistory()).hasSize(1);
  }

  private String assignmentId() {
    return tenant.roleAssignments(prod.id()).getFirst().path("id").asText();
  }
}
