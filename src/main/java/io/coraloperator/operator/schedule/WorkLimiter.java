package io.coraloperator.operator.schedule;

import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Waits;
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
 * Bounds the reconciles at work, and so the memory that they hold. A reconcile that is kept waiting
 * by a remote server gives its place up meanwhile, so dead clusters do not delay healthy ones.
 */
@Singleton
public final class WorkLimiter {
  /** Routine checks make room for what a person is waiting for, but never stop altogether. */
  private static final int LEAST_ROUTINE_PLACES = 2;

  /** Who goes first. Finishing what has begun frees the most. */
  public enum Urgency {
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
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().daemon().name("work-limiter").factory());
  private final MemoryBudget memory =
      new MemoryBudget(Runtime.getRuntime().maxMemory(), Duration.ofSeconds(10));
  private final int places;
  private int atWork;
  private int routineAtWork;

  /** Grows as checks end, since a new process is slow and a restart makes every check due. */
  private int routinePlaces = LEAST_ROUTINE_PLACES;

  private int setAside;
  private long arrivals;

  public WorkLimiter(@ConfigProperty(name = "coral.passes", defaultValue = "24") int places) {
    this.places = places;
    timer.setRemoveOnCancelPolicy(true);
  }

  public <T> T take(Urgency urgency, Supplier<T> reconcile) {
    var place = new Place(urgency == Urgency.ROUTINE ? Urgency.RESUMING_ROUTINE : Urgency.RESUMING);
    place.enter(urgency);
    try {
      return Waits.in(place, () -> memory.during(reconcile));
    } finally {
      place.leave();
    }
  }

  private final class Place implements Waits.Slot {
    private final Urgency resuming;
    private Consumer<String> reporter = _ -> {};
    private boolean placed;
    private boolean aside;

    Place(Urgency resuming) {
      this.resuming = resuming;
    }

    @Override
    public void waitFor(String message) {
      leave();
      reporter.accept(message);
    }

    @Override
    public void reportTo(Consumer<String> next) {
      reporter = next;
    }

    @Override
    public <T> T yieldingAfter(Duration patience, int mostSetAside, Supplier<T> call) {
      var returned = new AtomicBoolean();
      Future<?> due =
          timer.schedule(
              () -> {
                synchronized (WorkLimiter.this) {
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
      synchronized (WorkLimiter.this) {
        if (placed) {
          return;
        }
        queue.add(new Waiter(urgency, arrivals++, admitted));
        admitNext();
      }
      admitted.join();
      synchronized (WorkLimiter.this) {
        placed = true;
        if (aside) {
          aside = false;
          setAside--;
        }
      }
    }

    void leave() {
      synchronized (WorkLimiter.this) {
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
