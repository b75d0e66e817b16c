package io.coraloperator.waves;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Collects one decision's admissions and holds. */
final class Ledger {
  /** Keeps status small. More follow as these start. */
  private static final int MOST_NEW = 200;

  private static final int MOST_IN_ALL = 2000;

  final Map<String, Hold> holds = new HashMap<>();
  private final Set<String> before;
  private final Instant now;
  private final SortedSet<String> admitted = new TreeSet<>();
  private final SortedSet<Instant> times = new TreeSet<>();
  private int unstarted;

  Ledger(Set<String> before, Instant now) {
    this.before = before;
    this.now = now;
  }

  boolean had(Admission admission) {
    return before.contains(admission.toString());
  }

  /** Gives false when there is no room for now. */
  boolean admit(Admission admission) {
    if (!had(admission) && (unstarted >= MOST_NEW || admitted.size() >= MOST_IN_ALL)) {
      return false;
    }
    unstarted++;
    admitted.add(admission.toString());
    return true;
  }

  /**
   * Keeps a started member's entry, so that a shard which has not yet seen the start still counts
   * it.
   */
  void keep(Admission admission) {
    if (had(admission)) {
      admitted.add(admission.toString());
    }
  }

  void lookAgainAt(Instant time) {
    if (time.isAfter(now)) {
      times.add(time);
    }
  }

  List<String> admitted() {
    return List.copyOf(admitted);
  }

  Optional<Instant> next() {
    return times.stream().findFirst();
  }
}
