package io.coraloperator.claims;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.ClaimRecord.State;
import io.coraloperator.claims.Claimant.Trait;
import io.coraloperator.claims.Claims.Decision;
import io.coraloperator.claims.Claims.Succession;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Random tenants declare, rename and delete resources on two clusters, and lose access. Each
 * resource reads the others and writes its own state as separate moves, in any order, as shards do.
 */
class ClaimsPropertyTest {
  private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

  private final List<Resource> resources = new ArrayList<>();
  private final Map<String, Integer> seen = new TreeMap<>();

  /** The clusters on which a claim has lapsed since all was last settled. */
  private final Set<Integer> lapses = new HashSet<>();

  private Random random;
  private Instant now;
  private int made;

  private final class Resource {
    final String namespace = "tenant-" + random.nextInt(3);
    final String name = "resource-" + made++;
    final Instant created = now;
    final int cluster;
    final boolean hasId = random.nextInt(3) > 0;
    boolean access = random.nextInt(4) > 0;
    boolean finalizer = random.nextInt(8) == 0;
    boolean everHadAccess;
    boolean leaving;
    boolean unseen = true;
    boolean working;
    State state = State.NONE;
    Instant since = now;
    Optional<Instant> refusedSince = Optional.empty();
    Optional<List<Claimant>> view = Optional.empty();

    Resource(int cluster) {
      this.cluster = cluster;
    }

    Claimant published() {
      Set<Trait> traits = EnumSet.noneOf(Trait.class);
      Map.of(Trait.FINALIZER, finalizer, Trait.LEAVING, leaving, Trait.UNSEEN, unseen)
          .forEach(
              (trait, has) -> {
                if (has) {
                  traits.add(trait);
                }
              });
      var key =
          new ClusterKey(
              Optional.of("id-" + cluster).filter(_ -> hasId),
              Optional.of("uid-" + cluster).filter(_ -> everHadAccess));
      // Both clusters have one private address.
      return new Claimant(
          namespace,
          name,
          created,
          key,
          Optional.of("10.0.0.1").filter(_ -> everHadAccess),
          "",
          state,
          state == State.NONE ? now : since,
          refusedSince,
          traits);
    }

    void move() {
      if (view.isEmpty()) {
        everHadAccess |= access;
        view =
            Optional.of(
                resources.stream()
                    .filter(other -> !other.equals(this))
                    .map(Resource::published)
                    .toList());
        return;
      }
      var claims = new Claims(published(), view.orElseThrow(), now);
      view = Optional.empty();
      unseen = false;
      working = false;
      if (leaving) {
        leave(claims);
      } else if (access && everHadAccess) {
        claim(claims);
      } else if (state.holds()) {
        refusedSince = refusedSince.or(() -> Optional.of(now));
      } else {
        state = State.NONE;
      }
    }

    void claim(Claims claims) {
      switch (claims.decide()) {
        case Decision.Request _ -> enter(State.REQUESTED);
        case Decision.Wait wait -> enter(wait.state());
        case Decision.Denied _ -> {
          if (state.holds()) {
            note("lost after refusals");
            assertThat(lapses).as("a claim is lost only to a lapse").contains(cluster);
          }
          finalizer = false;
          refusedSince = Optional.empty();
          enter(State.STANDBY);
        }
        case Decision.Granted(boolean inherits) -> {
          if (inherits) {
            note("inherited");
          }
          finalizer = true;
          enter(State.HELD);
          working = true;
          refusedSince = Optional.empty();
        }
      }
    }

    void leave(Claims claims) {
      if (!state.holds()) {
        resources.remove(this);
        return;
      }
      switch (claims.succession(true, now)) {
        case Succession.Offer(Claimant successor) -> {
          assertThat(
                  successor.cluster().id().isPresent() || successor.namespace().equals(namespace))
              .as("a stranger with no id is never a successor")
              .isTrue();
          enter(State.OFFERED);
        }
        case Succession.HandedOver(Claimant holder) -> {
          note("handed over");
          assertThat(holder.cluster().uid()).contains("uid-" + cluster);
          resources.remove(this);
        }
        case Succession.Undecided _ -> {}
        case Succession.Obstructed _, Succession.Vacant _ -> {
          if (state == State.OFFERED) {
            enter(State.HELD);
          } else {
            note("removed");
            assertThat(workers(cluster).isEmpty() || lapsed())
                .as("what another manages is never removed")
                .isTrue();
            resources.remove(this);
          }
        }
      }
    }

    boolean lapsed() {
      return published().lapsed(now);
    }

    void enter(State next) {
      since = state != State.NONE && state.holds() == next.holds() ? since : now;
      state = next;
    }
  }

  @Test
  void oneResourceAtMostWorksOnAClusterAndAnAbleOneAlwaysComesTo() {
    for (int seed = 0; seed < 1500; seed++) {
      try {
        run(seed);
      } catch (AssertionError e) {
        throw new AssertionError(
            "Seed %d: %s".formatted(seed, resources.stream().map(Resource::published).toList()), e);
      }
    }
    assertThat(seen).containsKeys("inherited", "handed over", "removed", "lost after refusals");
  }

  private void run(int seed) {
    random = new Random(seed);
    now = START;
    resources.clear();
    lapses.clear();
    for (int event = 0; event < 25; event++) {
      happen();
      for (int moves = random.nextInt(12); moves > 0 && !resources.isEmpty(); moves--) {
        move(any());
      }
    }
    settle();
    assertThat(resources).as("every deletion ends").noneMatch(it -> it.leaving);
    for (int cluster = 0; cluster < 2; cluster++) {
      int which = cluster;
      List<Resource> here = resources.stream().filter(it -> it.cluster == which).toList();
      assertThat(workers(cluster).size()).as("resources at work in the end").isLessThan(2);
      boolean vacant = here.stream().noneMatch(it -> it.state.holds());
      assertThat(vacant && here.stream().anyMatch(it -> it.access))
          .as("an able resource is left waiting")
          .isFalse();
    }
  }

  private void happen() {
    switch (resources.isEmpty() ? 0 : random.nextInt(7)) {
      case 0, 1 -> resources.add(new Resource(random.nextInt(2)));
      case 2 -> any().leaving = true;
      case 3 -> {
        Resource renamed = any();
        resources.add(new Resource(renamed.cluster));
        renamed.leaving = true;
      }
      case 4, 5 -> {
        Resource changed = any();
        changed.access = !changed.access;
      }
      default -> {
        // No pass lasts this long, so all have ended.
        settle();
        now = now.plus(Duration.ofMinutes(40));
      }
    }
  }

  private void settle() {
    for (int round = 0; round < 20; round++) {
      List.copyOf(resources).forEach(this::move);
    }
    lapses.clear();
  }

  private void move(Resource resource) {
    now = now.plusMillis(1);
    resources.stream().filter(Resource::lapsed).forEach(it -> lapses.add(it.cluster));
    resource.move();
    assertThat(workers(resource.cluster).size())
        .as("resources at work on one cluster")
        .isLessThan(lapses.contains(resource.cluster) ? 3 : 2);
    assertThat(resource.state.holds() && !resource.everHadAccess)
        .as("a claim with no access")
        .isFalse();
  }

  private List<Resource> workers(int cluster) {
    return resources.stream().filter(it -> it.cluster == cluster && it.working).toList();
  }

  private Resource any() {
    return resources.get(random.nextInt(resources.size()));
  }

  private void note(String outcome) {
    seen.merge(outcome, 1, Integer::sum);
  }
}
