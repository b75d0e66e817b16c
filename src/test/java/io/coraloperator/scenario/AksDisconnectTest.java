package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Traffic;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

@SmallChart
class AksDisconnectTest extends AksTest {
  private static final Map<String, String> KEPT = Map.of("owner", "team");

  /** A pool with a minimum of 1, or none, and the minimum that it should have afterwards. */
  private record Row(
      String pool, Integer maximum, Map<String, String> tags, int minimum, boolean untagged) {}

  @Test
  void everyRowOfTheMinimumTableHoldsAndThenTheRightsGo() {
    var rows =
        List.of(
            new Row("absent", 9, Map.of(LOWERED, "1"), 1, false),
            new Row("unreadable", 9, tags("three", "1"), 1, false),
            new Row("negative", 9, tags("-3", "1"), 1, false),
            new Row("fixed", null, tags("3", "1"), 0, true),
            new Row("reached", 9, tags("1", "1"), 1, true),
            new Row("nolowered", 9, Map.of(ORIGINAL, "3"), 1, true),
            new Row("badlowered", 9, tags("3", "one"), 1, true),
            new Row("changed", 9, tags("3", "2"), 1, true),
            new Row("raised", 9, tags("3", "1"), 3, true),
            new Row("capped", 2, tags("3", "1"), 2, true),
            new Row(
                "untidy",
                9,
                Map.of(ORIGINAL.toUpperCase(Locale.ROOT), " 3\n", LOWERED, "1 "),
                3,
                true));
    var cluster = ready(connect(prod));
    rows.forEach(this::addPool);
    // Writes are counted here, and a busy cluster would refuse some.
    tenant.behaviour().operationTime = Duration.ZERO;

    var mark = traffic.mark();

    disconnect(cluster);
    for (var row : rows) {
      var pool = prod.pool(row.pool());
      assertThat(pool.path("minCount").asInt()).as(row.pool()).isEqualTo(row.minimum());
      assertThat(pool.path("maxCount").numberValue()).as(row.pool()).isEqualTo(row.maximum());
      assertThat(pool.path("tags"))
          .as(row.pool())
          .isEqualTo(Json.tree(row.untagged() ? KEPT : withKept(row.tags())));
      assertThat(pool.at("/nodeLabels/tier").asText()).isEqualTo("batch");
    }
    assertThat(cloudWritesSince(mark))
        .hasSize(10)
        .endsWith("PUT agentPools", "DELETE roleAssignments", "DELETE userAssignedIdentities");
    assertNothingLeft();
    assertThat(tenant.customRoles()).hasSize(1);
  }

  @Test
  void restoringWaitsOutABusyClusterAndKeepsAnEditMadeMeanwhile() {
    var cluster = ready(connect(prod));
    addLoweredPool("one");
    addLoweredPool("two");
    traffic
        .on(arm("PUT agentPools"))
        .times(1)
        .before(
            () ->
                tenant.edit(
                    prod.poolId("one"), it -> it.withObject("/properties").put("maxCount", 20)));

    disconnect(cluster);
    assertThat(traffic.since(start, arm("PUT agentPools")))
        .map(Traffic.Exchange::status)
        .contains(412, 409);
    assertThat(prod.pool("one").path("maxCount").asInt()).isEqualTo(20);
    for (var pool : List.of("one", "two")) {
      assertThat(prod.pool(pool).path("minCount").asInt()).isEqualTo(3);
      assertThat(prod.pool(pool).path("tags")).isEmpty();
    }
  }

  @Test
  void aPlanShowsTheDisconnectAndOrphanLeavesEverything() {
    var cluster = ready(connect(prod));
    addLoweredPool("work");
    var mark = traffic.mark();

    cluster.edit("spec: {mode: Plan}").delete();
    await("the plan", () -> plan(cluster).contains("Delete Managed identity zoorik-agent-Prod"));
    assertThat(plan(cluster))
        .contains("Update Agent pool work")
        .anyMatch(it -> it.startsWith("Delete Role assignment of " + V2));

    awaitGone(cluster.edit("spec: {mode: Apply, deletionPolicy: Orphan}"));
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void aClusterThatIsGoneFinishesDeletingWithItsIdentity() {
    var cluster = ready(connect(prod));
    prod.delete();
    disconnectGone(cluster);
    assertNothingLeft();
  }

  @Test
  void aResourceGroupThatIsGoneFinishesDeleting() {
    var cluster = ready(connect(prod));
    var mark = traffic.mark();
    prod.deleteResourceGroup();
    disconnectGone(cluster);
    assertThat(cloudWritesSince(mark)).isEmpty();
  }

  @Test
  void anAssignmentThatNoListShowsYetIsNotOrphaned() {
    tenant.behaviour().assignmentLag = Duration.ofMinutes(5);
    disconnect(ready(connect(prod)));
    assertNothingLeft();
  }

  private void assertNothingLeft() {
    assertThat(tenant.get(prod.agentIdentityId())).isEmpty();
    assertThat(tenant.roleAssignments(prod.subscriptionId())).isEmpty();
  }

  private void addPool(Row row) {
    var pool =
        new HashMap<String, Object>(
            Map.of(
                "count", 1, "tags", withKept(row.tags()), "nodeLabels", Map.of("tier", "batch")));
    if (row.maximum() != null) {
      pool.putAll(Map.of("enableAutoScaling", true, "minCount", 1, "maxCount", row.maximum()));
    }
    prod.addPool(row.pool(), pool);
  }

  private static Map<String, String> tags(String original, String lowered) {
    return Map.of(ORIGINAL, original, LOWERED, lowered);
  }

  private static Map<String, String> withKept(Map<String, String> tags) {
    var all = new HashMap<>(tags);
    all.putAll(KEPT);
    return all;
  }
}
