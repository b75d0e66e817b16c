package io.coraloperator.sandbox.aws;

import io.coraloperator.sandbox.SandboxClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;

/** The ends of a cluster's long operations, played whenever somebody looks at the cluster. */
final class Timeline {
  private record Event(Instant due, long order, Runnable effect) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparing(Event::due).thenComparingLong(Event::order));
  private long scheduled;

  static long epochSecond() {
    return SandboxClock.now().getEpochSecond();
  }

  void after(Duration lag, Runnable effect) {
    events.add(new Event(SandboxClock.now().plus(lag), scheduled++, effect));
  }

  void catchUp() {
    while (!events.isEmpty() && !events.peek().due().isAfter(SandboxClock.now())) {
      events.remove().effect().run();
    }
  }
}
