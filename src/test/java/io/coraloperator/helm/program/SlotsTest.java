package io.coraloperator.helm.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class SlotsTest {
  private static final long MIB = 1024;

  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
  private final Slots slots = new Slots(4, 512 * MIB, now::get);

  private Slots.Demand chart(String name) {
    return new Slots.Demand(List.of(new Slots.Share(name, slots.waitingRoom())), false);
  }

  private static Slots.Demand repository(String host, String path) {
    return new Slots.Demand(
        List.of(new Slots.Share(host + path, 2), new Slots.Share(host, 6)), true);
  }

  /** Starts so many at once, and then all of them only wait. */
  private List<Slots.Slot> hang(int count, Slots.Demand demand) throws Exception {
    List<Slots.Slot> taken = new ArrayList<>();
    for (int n = 0; n < count; n++) {
      taken.add(slots.take(demand));
    }
    taken.forEach(Slots.Slot::stepAside);
    return taken;
  }

  private Slots.Crowded turnedAway(Slots.Demand demand) {
    return catchThrowableOfType(Slots.Crowded.class, () -> slots.take(demand));
  }

  private FutureTask<Slots.Slot> queued(Slots.Demand demand) {
    var task = new FutureTask<>(() -> slots.take(demand));
    Thread thread = Thread.ofPlatform().daemon().start(task);
    await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    return task;
  }

  @Test
  void aChartWhoseHooksNeverEndGetsItsShareAndNoMore() throws Exception {
    var first = hang(4, chart("endless"));
    hang(4, chart("endless"));

    var crowded = turnedAway(chart("endless"));
    assertThat(crowded.byItsLike).isTrue();
    assertThat(crowded.eased.getAsBoolean()).isFalse();
    slots.take(chart("healthy")).close();

    first.getFirst().close();
    assertThat(crowded.eased.getAsBoolean()).isTrue();
  }

  @Test
  void whenEveryProcessWaitsTheOldestOfTheLargestGroupMakesRoom() throws Exception {
    var oldest = hang(4, chart("endless")).getFirst();
    hang(4, chart("endless"));
    var others = hang(4, chart("endless too"));
    assertThat(turnedAway(chart("healthy")).byItsLike).isFalse();

    now.set(now.get().plus(Slots.SAFE_FOR).plusSeconds(1));
    var healthy = queued(chart("healthy"));
    assertThat(oldest.mustStop()).isTrue();
    assertThat(others).noneMatch(Slots.Slot::mustStop);
    oldest.close();
    healthy.get().close();

    assertThat(turnedAway(chart("endless"))).isNotNull();
    assertThat(turnedAway(chart("endless too"))).isNotNull();
  }

  @Test
  void aSilentRepositoryOrHostIsFailedFast() throws Exception {
    hang(2, repository("silent", "/a"));
    assertThat(turnedAway(repository("silent", "/a")).byItsLike).isTrue();

    hang(4, chart("endless"));
    hang(2, chart("endless"));
    // A full waiting room is no reason to blame the host's other repositories.
    hang(2, repository("silent", "/b"));
    var last = hang(2, repository("silent", "/c"));
    assertThat(turnedAway(repository("silent", "/d")).byItsLike).isTrue();
    last.getFirst().close();
    slots.take(repository("healthy", "/a")).close();
  }

  @Test
  void onlySoManyWorkAtOnceAndTheLargestStopsWhenMemoryRunsOut() throws Exception {
    List<Slots.Slot> atWork = new ArrayList<>();
    for (int n = 0; n < 4; n++) {
      atWork.add(slots.take(chart("any")));
    }
    var fifth = queued(chart("any"));
    assertThat(fifth).isNotDone();

    atWork.get(0).uses(200 * MIB);
    atWork.get(1).uses(250 * MIB);
    atWork.get(2).uses(100 * MIB);
    assertThat(atWork).filteredOn(Slots.Slot::mustStop).containsExactly(atWork.get(1));
    atWork.get(1).close();
    assertThat(fifth.get().mustStop()).isFalse();
  }

  @Test
  void aProcessThatHasOnlyJustStartedCountsAtItsUsualSize() throws Exception {
    hang(4, chart("endless")).forEach(slot -> slot.uses(100 * MIB));
    var first = slots.take(chart("any"));
    slots.take(chart("any"));

    var third = queued(chart("any"));

    assertThat(third).isNotDone();
    first.close();
    assertThat(third.get().mustStop()).isFalse();
  }
}
