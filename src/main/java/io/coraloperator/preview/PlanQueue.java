package io.coraloperator.preview;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CoralPlans that exist, oldest first, and which of them may be worked on. */
final class PlanQueue {
  static final int MOST_IN_NAMESPACE = 10;
  private static final int MOST_AT_WORK_IN_NAMESPACE = 2;
  private static final int MOST_AT_WORK = 4;

  /** One plan. Only its own reconcile uses the run. */
  static final class Entry {
    final String namespace;
    final String name;
    final String uid;
    final Instant seenAt;
    final boolean oneTooMany;
    @Nullable PlanRun run;
    private boolean atWork;
    private boolean finished;

    private Entry(ObjectMeta plan, Instant seenAt, boolean oneTooMany) {
      namespace = plan.getNamespace();
      name = plan.getName();
      uid = plan.getUid();
      this.seenAt = seenAt;
      this.oneTooMany = oneTooMany;
      finished = oneTooMany;
    }
  }

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Consumer<Entry> wake;

  PlanQueue(Consumer<Entry> wake) {
    this.wake = wake;
  }

  synchronized Entry enter(ObjectMeta plan, Instant now) {
    String key = plan.getNamespace() + "/" + plan.getName();
    Entry known = entries.get(key);
    if (known == null || !known.uid.equals(plan.getUid())) {
      forget(plan);
      known =
          new Entry(
              plan,
              now,
              count(other -> other.namespace.equals(plan.getNamespace()) && !other.oneTooMany)
                  >= MOST_IN_NAMESPACE);
      entries.put(key, known);
    }
    return known;
  }

  /** If not, it is woken once it may. */
  synchronized boolean mayWork(Entry plan) {
    admit().filter(other -> !other.equals(plan)).forEach(wake);
    return plan.atWork;
  }

  synchronized void finish(Entry plan) {
    plan.finished = true;
    plan.atWork = false;
    plan.run = null;
    admit().forEach(wake);
  }

  synchronized void forget(ObjectMeta plan) {
    Optional.ofNullable(entries.remove(plan.getNamespace() + "/" + plan.getName()))
        .ifPresent(this::finish);
  }

  private Stream<Entry> admit() {
    List<Entry> admitted = new ArrayList<>();
    for (Entry next : entries.values()) {
      if (!next.finished
          && !next.atWork
          && count(other -> other.atWork) < MOST_AT_WORK
          && count(other -> other.atWork && other.namespace.equals(next.namespace))
              < MOST_AT_WORK_IN_NAMESPACE) {
        next.atWork = true;
        admitted.add(next);
      }
    }
    return admitted.stream();
  }

  private long count(Predicate<Entry> which) {
    return entries.values().stream().filter(which).count();
  }
}
