package io.coraloperator.sandbox.inprocess;

import io.coraloperator.operator.schedule.Timer;
import io.coraloperator.sandbox.SandboxClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an operator in this process has to do, and when. Any thread may add to it; the test's runs
 * it.
 */
final class Agenda implements Timer {
  private record Entry(Instant due, long order, Runnable task) {}

  private final Map<Object, Entry> entries = new HashMap<>();
  private long added;

  @Override
  public void after(Duration delay, Runnable task) {
    put(task, delay, task);
  }

  /** Takes the place of a later entry with the same key, as in a controller's queue. */
  synchronized void put(Object key, Duration delay, Runnable task) {
    entries.merge(
        key,
        new Entry(SandboxClock.now().plus(delay), added++, task),
        (old, next) -> next.due().isBefore(old.due()) ? next : old);
  }

  synchronized Optional<Instant> nextDue() {
    return first().map(entry -> entry.getValue().due());
  }

  /**
   * What is due, up to the first reconcile: that must see what the cluster's controllers make of
   * the last.
   */
  synchronized List<Runnable> takeDue() {
    var due = new ArrayList<Runnable>();
    for (var next = first();
        next.isPresent() && !next.get().getValue().due().isAfter(SandboxClock.now());
        next = first()) {
      Object key = next.get().getKey();
      due.add(entries.remove(key).task());
      if (!(key instanceof Runnable)) {
        break;
      }
    }
    return due;
  }

  private Optional<Map.Entry<Object, Entry>> first() {
    return entries.entrySet().stream()
        .min(
            Map.Entry.comparingByValue(
                Comparator.comparing(Entry::due).thenComparingLong(Entry::order)));
  }
}
