package io.coraloperator.waves;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.waves.Model.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random fleets, commits that reach each manifest late, crashes, shards that lag, and clusters that
 * die.
 */
class WavesPropertyTest {
  private static final List<String> WAVES = List.of("staging", "canary", "prod");
  private static final int TICKS_IN_TEN_MINUTES = 30;

  private record Delivery(int tick, Resource to, Map<String, String> inputs) {}

  private Random random;
  private Model fleet;
  private final List<Delivery> deliveries = new ArrayList<>();

  /**
   * What really happened: the inputs that some cluster of each wave has run healthily for its whole
   * soak.
   */
  private final Map<String, Set<Map<String, String>>> proved = new HashMap<>();

  private final Map<Resource, Instant> healthySince = new HashMap<>();
  private final Map<Resource, Set<Map<String, String>>> hasRun = new HashMap<>();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 60));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nothingUnprovedIsTakenNoLimitIsPassedAndAHealthyChangeFinishes(int seed) {
    random = new Random(seed * 7919L);
    fleet =
        new Model(
            WAVES.stream()
                .map(
                    wave ->
                        "%s, soak: %dm, maxConcurrent: %s"
                            .formatted(
                                wave,
                                random.nextInt(3) * 3,
                                List.of("1", "2", "50%", "100%").get(random.nextInt(4))))
                .toArray(String[]::new));
    WAVES.forEach(
        wave ->
            fleet
                .add(wave, 1 + random.nextInt(4))
                .forEach(resource -> resource.slowness = 1 + random.nextInt(4)));
    fleet.settled();
    fleet.resources.forEach(
        resource -> {
          healthySince.put(resource, Instant.EPOCH);
          observe(resource);
        });
    int lastCommit = planCommits();

    var views = new ArrayList<List<Member>>();
    for (int tick = 0; tick < lastCommit + 900; tick++) {
      int at = tick;
      deliveries.stream()
          .filter(delivery -> delivery.tick() == at)
          .forEach(delivery -> delivery.to().declare(delivery.inputs()));
      for (var resource : fleet.resources) {
        if (tick > lastCommit + 100 || random.nextInt(200) == 0) {
          resource.trouble =
              Optional.of(Health.UNREACHABLE)
                  .filter(_ -> at <= lastCommit + 100 && resource.trouble.isEmpty());
        }
        reconcile(resource);
      }
      // Any shard may decide, from a watch that is a little behind.
      views.add(fleet.members());
      fleet.decide(views.get(Math.max(0, tick - (random.nextInt(4) == 0 ? 1 : 0))));
      assertWithinLimits();
      fleet.now = fleet.now.plus(Model.TICK);
    }

    assertThat(fleet.resources)
        .allSatisfy(
            resource ->
                assertThat(resource.running).as(resource.cluster).isEqualTo(resource.declared));
  }

  /**
   * Good and bad edits and reverts, often in mid-rollout. The last commit is a good one. Gives its
   * tick.
   */
  private int planCommits() {
    var history = new ArrayList<>(List.of(Map.of(Digests.VERSION, "1")));
    var lastArrival = new HashMap<Resource, Integer>();
    int tick = 0;
    for (int commit = 2, last = 3 + random.nextInt(4); commit <= last; commit++) {
      tick += 4 + random.nextInt(random.nextBoolean() ? 20 : 150);
      var inputs = new HashMap<>(history.getLast());
      if (commit == last) {
        inputs = new HashMap<>(Map.of(Digests.VERSION, "final"));
      } else if (history.size() > 1 && random.nextInt(4) == 0) {
        inputs = new HashMap<>(history.get(history.size() - 2));
      } else {
        inputs.put(
            List.of(Digests.VERSION, "a", "b").get(random.nextInt(3)),
            (random.nextInt(3) == 0 ? "bad" : "") + commit);
      }
      history.add(inputs);
      for (var resource : fleet.resources) {
        deliveries.add(
            new Delivery(
                lastArrival.merge(
                    resource,
                    tick + random.nextInt(TICKS_IN_TEN_MINUTES - 2),
                    (before, late) -> Math.max(before + 1, late)),
                resource,
                inputs));
      }
    }
    return tick;
  }

  private void reconcile(Resource resource) {
    var before = resource.running;
    if (random.nextInt(20) == 0 && resource.begin().state() != State.WAITING) {
      // The operator dies once it has said that it starts.
      resource.record = Optional.of(resource.begin());
    } else {
      resource.reconcile();
    }
    if (!before.equals(resource.running)) {
      healthySince.remove(resource);
      assertProved(resource, before);
    }
    observe(resource);
  }

  private void observe(Resource resource) {
    if (resource.health() != Health.HEALTHY) {
      healthySince.remove(resource);
      return;
    }
    hasRun.computeIfAbsent(resource, _ -> new HashSet<>()).add(resource.running);
    if (!healthySince
        .computeIfAbsent(resource, _ -> fleet.now)
        .plus(fleet.named(resource.env).soakTime())
        .isAfter(fleet.now)) {
      proved.computeIfAbsent(resource.env, _ -> new HashSet<>()).add(resource.running);
    }
  }

  /** A return to what the cluster itself has run healthily needs no proof. */
  private void assertProved(Resource resource, Map<String, String> before) {
    if (hasRun.get(resource).contains(resource.running)) {
      return;
    }
    for (var wave : WAVES.subList(0, WAVES.indexOf(resource.env))) {
      resource.running.entrySet().stream()
          .filter(input -> !before.entrySet().contains(input))
          .forEach(
              edit ->
                  assertThat(proved.get(wave))
                      .as("%s took %s, which %s has not proved", resource.cluster, edit, wave)
                      .anyMatch(inputs -> inputs.entrySet().contains(edit)));
    }
  }

  private void assertWithinLimits() {
    for (var wave : WAVES) {
      var members = fleet.resources.stream().filter(resource -> resource.env.equals(wave)).toList();
      assertThat(
              members.stream()
                  .filter(
                      resource ->
                          resource.state() == State.STARTED && resource.health() == Health.BUSY)
                  .count())
          .as("changing at once in " + wave)
          .isLessThanOrEqualTo(fleet.named(wave).mostAtOnce(members.size()));
    }
  }
}
