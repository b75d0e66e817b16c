package io.coraloperator.engine;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Bounds the passes at work, and so the memory that they hold. A pass that is kept waiting by a
 * remote server gives its place up meanwhile, so dead clusters do not delay healthy ones.
 */
@Singleton
public final class Turns {
  /** A healthy server's first answer comes well within this. */
  private static final Duration FIRST_ANSWER = Duration.ofMillis(200);

  /** On a busy machine every first answer is late, and a whole fleet would start at once. */
  private static final int MOST_SET_ASIDE = 200;

  /** Routine checks make room for what a person is waiting for, but never stop altogether. */
  private static final int LEAST_ROUTINE_PLACES = 2;

  private static final ScopedValue<Turn> CURRENT = ScopedValue.newInstance();

  /** Who goes first. Finishing what has begun frees the most. */
  enum Urgency {
    RESUMING,
    UNDER_WAY,
    NEW,
    RESUMING_ROUTINE,
    ROUTINE;

    boolean isRoutine() {
      return this == ROUTINE || this == RESUMING_ROUTINE;
    }
  }

  private record Waiter(Urgency urgency, long arrival, CompletableFuture<Boolean> admitted) {}

  private final PriorityQueue<Waiter> queue =
      new PriorityQueue<>(Comparator.comparing(Waiter::urgency).thenComparingLong(Waiter::arrival));
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().daemon().name("turns").factory());
  private final Memory memory =
      new Memory(Runtime.getRuntime().maxMemory(), Duration.ofSeconds(10));
  private final int places;
  private int atWork;
  private int routineAtWork;

  /** Grows as checks end, since a new process is slow and a restart makes every check due. */
  private int routinePlaces = LEAST_ROUTINE_PLACES;

  private int setAside;
  private long arrivals;

  Turns(@ConfigProperty(name = "coral.passes", defaultValue = "24") int places) {
    this.places = places;
    timer.setRemoveOnCancelPolicy(true);
  }

  /** For the first call to a server that may be dead. */
  public static <T> T mayHang(Supplier<T> call) {
    return CURRENT.isBound()
        ? CURRENT.get().yieldingAfter(FIRST_ANSWER, MOST_SET_ASIDE, call)
        : call.get();
  }

  /** Says in status what a step is kept waiting by, and gives up its place until the step ends. */
  public static void waitingFor(String message) {
    if (CURRENT.isBound()) {
      CURRENT.get().leave();
      CURRENT.get().reporter.accept(message);
    }
  }

  /** Sets where the present pass's {@link #waitingFor} goes. */
  static void reportWaitsTo(Consumer<String> reporter) {
    if (CURRENT.isBound()) {
      CURRENT.get().reporter = reporter;
    }
  }

  /** Yields however many others have, since what it waits for may itself need a place. */
  static <T> T yieldingAfter(Duration patience, Supplier<T> call) {
    return CURRENT.isBound()
        ? CURRENT.get().yieldingAfter(patience, Integer.MAX_VALUE, call)
        : call.get();
  }

  <T> T take(Urgency urgency, Supplier<T> pass) {
    var turn = new Turn(urgency == Urgency.ROUTINE ? Urgency.RESUMING_ROUTINE : Urgency.RESUMING);
    turn.enter(urgency);
    try {
      return ScopedValue.where(CURRENT, turn).call(() -> memory.during(pass));
    } finally {
      turn.leave();
    }
  }

  private final class Turn {
    private final Urgency resuming;
    private Consumer<String> reporter = _ -> {};
    private boolean placed;
    private boolean aside;

    Turn(Urgency resuming) {
      this.resuming = resuming;
    }

    <T> T yieldingAfter(Duration patience, int mostSetAside, Supplier<T> call) {
      var returned = new AtomicBoolean();
      Future<?> due =
          timer.schedule(
              () -> {
                synchronized (Turns.this) {
                  if (!returned.get() && placed && setAside < mostSetAside) {
                    aside = true;
                    setAside++;
                    leave();
                  }
                }
              },
              patience.toMillis(),
              TimeUnit.MILLISECONDS);
      try {
        return call.get();
      } finally {
        returned.set(true);
        due.cancel(false);
        enter(resuming);
      }
    }

    void enter(Urgency urgency) {
      var admitted = new CompletableFuture<Boolean>();
      synchronized (Turns.this) {
        if (placed) {
          return;
        }
        queue.add(new Waiter(urgency, arrivals++, admitted));
        admitNext();
      }
      admitted.join();
      synchronized (Turns.this) {
        placed = true;
        if (aside) {
          aside = false;
          setAside--;
        }
      }
    }

    void leave() {
      synchronized (Turns.this) {
        if (placed) {
          placed = false;
          atWork--;
          if (resuming.isRoutine()) {
            routineAtWork--;
            routinePlaces = Math.min(routinePlaces + 1, places);
          }
          admitNext();
        }
      }
    }

    private void admitNext() {
      while (!queue.isEmpty() && hasRoomFor(queue.element().urgency())) {
        Waiter next = queue.remove();
        atWork++;
        routineAtWork += next.urgency().isRoutine() ? 1 : 0;
        next.admitted().complete(true);
      }
    }

    private boolean hasRoomFor(Urgency urgency) {
      int mostRoutine = atWork == routineAtWork ? routinePlaces : LEAST_ROUTINE_PLACES;
      return atWork < places && (urgency != Urgency.ROUTINE || routineAtWork < mostRoutine);
    }
  }
}
