package io.coraloperator.operator.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.operator.schedule.WorkLimiter.Urgency;
import io.coraloperator.plan.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class WorkLimiterTest {
  private final List<String> started = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();

  /** Returns once the reconcile is queued, or at work and waiting to end. */
  private Thread begin(WorkLimiter limiter, Urgency urgency, String name, Supplier<Boolean> work) {
    var thread =
        Thread.ofPlatform()
            .start(() -> limiter.take(urgency, () -> started.add(name) && work.get()));
    Awaitility.await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> thread.getState() == Thread.State.WAITING || !thread.isAlive());
    return thread;
  }

  @Test
  void whatHasBegunGoesBeforeWhatIsNewAndRoutineGoesLast() throws InterruptedException {
    var limiter = new WorkLimiter(1);
    begin(limiter, Urgency.NEW, "first", mayEnd::join);
    var queued =
        Stream.of(Urgency.ROUTINE, Urgency.NEW, Urgency.UNDER_WAY)
            .map(urgency -> begin(limiter, urgency, urgency.name(), () -> true))
            .toList();
    assertThat(started).containsExactly("first");

    mayEnd.complete(true);
    for (var thread : queued) {
      thread.join();
    }

    assertThat(started).containsExactly("first", "UNDER_WAY", "NEW", "ROUTINE");
  }

  @Test
  void oneThatAServerKeepsWaitingGivesUpItsPlace() throws InterruptedException {
    var limiter = new WorkLimiter(1);
    var hung = begin(limiter, Urgency.NEW, "hung", () -> Waits.mayHang(mayEnd::join));

    assertThat(begin(limiter, Urgency.NEW, "healthy", () -> true).join(Duration.ofMinutes(1)))
        .isTrue();

    assertThat(hung.isAlive()).isTrue();
    mayEnd.complete(true);
  }

  @Test
  void afterARestartRoutineChecksLeaveRoomForNewWork() {
    var limiter = new WorkLimiter(4);
    IntStream.range(0, 4).forEach(n -> begin(limiter, Urgency.ROUTINE, "check " + n, mayEnd::join));

    begin(limiter, Urgency.NEW, "edit", mayEnd::join);

    assertThat(started).containsExactly("check 0", "check 1", "edit");
    mayEnd.complete(true);
  }
}
