package io.coraloperator.helm.program;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which helm processes run. A few work at once. One that only waits, for a hook or a silent
 * host, leaves its slot to the next, up to a total in number and memory. Runs that would wait for
 * the same thing have a share of that total; past it they are turned away, and do not queue.
 */
final class Slots {
  private static final Duration LONGEST_QUEUE = Duration.ofMinutes(1);

  /** A hook that is interrupted runs again, so each first gets this long. */
  static final Duration SAFE_FOR = Duration.ofSeconds(20);

  /** What a process that has yet to start is taken to need. */
  private static final long USUAL_KIB = 48 << 10;

  /** At most so many processes for one repository, host or chart. */
  record Share(String key, int most) {}

  /** {@code harmlessToStop} is for a run that changes nothing. */
  record Demand(List<Share> shares, boolean harmlessToStop) {}

  /** No process can be had soon. */
  static final class Crowded extends Exception {
    /** Whether the cause is runs with one of the same shares, rather than all runs. */
    final boolean byItsLike;

    final transient BooleanSupplier eased;

    private Crowded(boolean byItsLike, BooleanSupplier eased) {
      super(null, null, false, false);
      this.byItsLike = byItsLike;
      this.eased = eased;
    }
  }

  private final int mostAtWork;
  private final long mostKib;
  private final InstantSource clock;
  private final List<Slot> queue = new ArrayList<>();
  private final List<Slot> running = new ArrayList<>();

  Slots(int mostAtWork, long mostKib, InstantSource clock) {
    this.mostAtWork = mostAtWork;
    this.mostKib = mostKib;
    this.clock = clock;
  }

  /** Once so many wait, nothing starts that is known to wait too. As many as work may follow. */
  int waitingRoom() {
    return 2 * mostAtWork;
  }

  synchronized Slot take(Demand demand) throws Crowded, InterruptedException {
    var slot = new Slot(demand);
    Instant end = clock.instant().plus(LONGEST_QUEUE);
    queue.add(slot);
    try {
      while (true) {
        if (turnedAway(demand) || clock.instant().isAfter(end)) {
          throw new Crowded(shareIsStuck(demand), () -> !turnedAway(demand));
        }
        if (queue.stream().filter(this::fitsItsShares).findFirst().equals(Optional.of(slot))) {
          if (!full() && atWork() < mostAtWork) {
            running.add(slot);
            return slot;
          }
          if (atWork() == 0 && count(other -> other.stopped) == 0) {
            leastMissed().ifPresent(other -> other.stopped = true);
          }
        }
        wait(1000);
      }
    } finally {
      queue.remove(slot);
      notifyAll();
    }
  }

  private synchronized boolean turnedAway(Demand demand) {
    return shareIsStuck(demand) || (full() && atWork() == 0 && leastMissed().isEmpty());
  }

  private boolean shareIsStuck(Demand demand) {
    boolean knownToWait = count(slot -> slot.demand.equals(demand) && slot.waits()) > 0;
    return (knownToWait
            && count(slot -> slot.demand.equals(demand) || slot.waits()) >= waitingRoom())
        || demand.shares().stream()
            .anyMatch(
                share ->
                    count(slot -> slot.has(share)) >= share.most()
                        && count(slot -> slot.has(share) && slot.waits()) > 0);
  }

  private boolean fitsItsShares(Slot queued) {
    return queued.demand.shares().stream()
        .allMatch(share -> count(slot -> slot.has(share)) < share.most());
  }

  private boolean full() {
    return running.size() >= mostAtWork + waitingRoom()
        || (!running.isEmpty() && expectedKib() + USUAL_KIB > mostKib);
  }

  /** The one to stop when all wait: a pull, or else the oldest of those that have the most. */
  private Optional<Slot> leastMissed() {
    Instant safeSince = clock.instant().minus(SAFE_FOR);
    return running.stream()
        .filter(
            slot ->
                slot.waitingSince != null
                    && (slot.demand.harmlessToStop() || slot.waitingSince.isBefore(safeSince)))
        .max(
            comparing((Slot slot) -> slot.demand.harmlessToStop())
                .thenComparingLong(slot -> count(other -> other.demand.equals(slot.demand))));
  }

  private long atWork() {
    return count(slot -> !slot.waits());
  }

  private long residentKib() {
    return running.stream().mapToLong(slot -> slot.kib).sum();
  }

  /** One that is at work may still grow to the usual size. */
  private long expectedKib() {
    return running.stream()
        .mapToLong(slot -> slot.waits() ? slot.kib : Math.max(USUAL_KIB, slot.kib))
        .sum();
  }

  private long count(Predicate<Slot> which) {
    return running.stream().filter(which).count();
  }

  /** The right to run one process. */
  final class Slot implements AutoCloseable {
    private final Demand demand;
    private @Nullable Instant waitingSince;
    private long kib;
    private volatile boolean stopped;

    private Slot(Demand demand) {
      this.demand = demand;
    }

    /** Whether the process must end, to make room. */
    boolean mustStop() {
      return stopped;
    }

    /** Lets the next process start. */
    void stepAside() {
      synchronized (Slots.this) {
        if (!waits()) {
          waitingSince = clock.instant();
          Slots.this.notifyAll();
        }
      }
    }

    /** When all together have too much, the largest must stop. */
    void uses(long residentKib) {
      synchronized (Slots.this) {
        kib = residentKib;
        if (residentKib() > mostKib && count(slot -> slot.stopped) == 0) {
          running.stream()
              .max(comparingLong(slot -> slot.kib))
              .ifPresent(slot -> slot.stopped = true);
        }
      }
    }

    private boolean waits() {
      return waitingSince != null;
    }

    private boolean has(Share share) {
      return demand.shares().contains(share);
    }

    @Override
    public void close() {
      synchronized (Slots.this) {
        running.remove(this);
        Slots.this.notifyAll();
      }
    }
  }
}
