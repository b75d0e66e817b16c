package io.coraloperator.plan;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One resource's recent writes, and how often another manager has undone each. Two managers that
 * both repair would otherwise restart pods without end.
 */
public final class UndoneWrites {
  private static final int MOST_TIMES = 3;
  private static final Duration MEMORY = Duration.ofHours(1);

  /** Stands for a change that is made or left as a whole, such as a release's upgrade. */
  private static final String WHOLE = "";

  private record Write(Change.Action action, String object, String field) {}

  private static final class History {
    final String step;
    final String intent;
    final List<Instant> undoneAt = new ArrayList<>();
    Instant latest = Instant.MIN;

    /** Whether it has been made since it was last undone. */
    boolean made;

    /** A cloud can go on showing the old value for a while, which is nobody undoing anything. */
    boolean tookEffect;

    History(String step, String intent) {
      this.step = step;
      this.intent = intent;
    }
  }

  /** The part of a change that is still made, and the problem to report for the rest. */
  record Ruling(Optional<Change> allowed, Optional<Problem> left) {}

  private final InstantSource clock;
  private final Map<Write, History> writes = new HashMap<>();
  private final Set<String> stepsThatWrote = new HashSet<>();

  public UndoneWrites(InstantSource clock) {
    this.clock = clock;
  }

  public void clear() {
    writes.clear();
  }

  Ruling judge(Change change) {
    Instant now = clock.instant();
    Instant forgotten = now.minus(MEMORY);
    writes.values().removeIf(history -> !history.latest.isAfter(forgotten));
    List<Write> parts = parts(change);
    Set<String> left = new HashSet<>();
    for (Write part : parts) {
      // A write with another aim follows an edit of its inputs.
      writes.computeIfPresent(
          part, (_, last) -> last.intent.equals(intent(change, part)) ? last : null);
      History history = writes.get(part);
      if (history != null && history.made && history.tookEffect) {
        history.undoneAt.removeIf(time -> time.isBefore(forgotten));
        history.undoneAt.add(now);
        history.latest = now;
        history.made = false;
      }
      if (history != null && history.undoneAt.size() >= MOST_TIMES) {
        left.add(part.field());
      }
    }
    if (left.isEmpty()) {
      return new Ruling(Optional.of(change), Optional.empty());
    }
    return new Ruling(
        left.size() == parts.size()
            ? Optional.empty()
            : change.drift().map(drift -> drift.leaving().apply(left)).orElse(Optional.of(change)),
        Optional.of(problem(change, left)));
  }

  void made(Step step, Change change) {
    stepsThatWrote.add(step.name);
    for (Write part : parts(change)) {
      History history =
          writes.computeIfAbsent(part, _ -> new History(step.name, intent(change, part)));
      if (history.undoneAt.size() < MOST_TIMES) {
        history.latest = clock.instant();
        history.made = true;
        history.tookEffect = change.drift().isPresent() || change.action() == Change.Action.UPGRADE;
      }
    }
  }

  /** Notes which writes a reconcile has shown to be in place. */
  public void review(List<Result> results) {
    boolean settled = results.stream().allMatch(Result.Done.class::isInstance);
    Set<String> fine =
        results.stream()
            .filter(Result.Done.class::isInstance)
            .map(result -> result.step().name)
            .filter(name -> settled || !stepsThatWrote.contains(name))
            .collect(Collectors.toSet());
    writes.values().forEach(history -> history.tookEffect |= fine.contains(history.step));
    stepsThatWrote.clear();
  }

  private static String intent(Change change, Write part) {
    return change.intent()
        + change.fields().stream()
            .filter(field -> field.path().equals(part.field()))
            .map(FieldChange::to)
            .toList();
  }

  private static List<Write> parts(Change change) {
    List<String> fields =
        switch (change.action()) {
          case UPDATE ->
              change.fields().isEmpty()
                  ? List.of(WHOLE)
                  : change.fields().stream().map(FieldChange::path).distinct().toList();
          case CREATE, DELETE, INSTALL, UPGRADE -> List.of(WHOLE);
          case ROLL_BACK, UNINSTALL, RESTART, NOTIFY, RECORD -> List.of();
        };
    return fields.stream()
        .map(field -> new Write(change.action(), change.object(), field))
        .toList();
  }

  private static Problem problem(Change change, Set<String> left) {
    String what =
        left.contains(WHOLE)
            ? "the operator's %s of".formatted(change.action().noun())
            : left.stream()
                .sorted()
                .limit(10)
                .collect(joining(", ", "the operator's write to ", " of"));
    return new Problem(
        Reason.MANAGED_ELSEWHERE,
        "%s has undone %s %s three times in an hour, so the operator leaves that as it is. Stop the other manager, or declare what it sets. The operator tries again after an hour, an edit, or a new value of the annotation %s."
            .formatted(
                change
                    .drift()
                    .flatMap(Change.Drift::manager)
                    .map("The field manager "::concat)
                    .orElse("Another manager"),
                what,
                change.object(),
                Api.RECONCILE_AT));
  }
}
