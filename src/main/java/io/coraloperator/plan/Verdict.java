package io.coraloperator.plan;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.PlannedChange;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What a set of step results comes to, as one reason and message. */
public record Verdict(Reason reason, String message) {

  /** What needs a person comes first, then what is being retried, planned, or waited for. */
  public static Verdict of(List<Result> results) {
    return of(results, "spec.mode");
  }

  public static Verdict of(List<Result> results, String modeField) {
    List<Verdict> interruptions =
        results.stream()
            .flatMap(Verdict::interruption)
            .sorted(Comparator.comparing(verdict -> !verdict.reason().needsPerson()))
            .toList();
    if (!interruptions.isEmpty()) {
      return new Verdict(
          interruptions.getFirst().reason(),
          interruptions.stream().map(Verdict::message).distinct().limit(3).collect(joining(" ")));
    }
    int planned = plan(results).size();
    if (planned > 0) {
      return new Verdict(
          Reason.CHANGES_PENDING,
          withNotes(
              "Plan mode: %s in status.plan. Set %s to Apply to go ahead."
                  .formatted(planned == 1 ? "1 change is" : planned + " changes are", modeField),
              results));
    }
    return only(Result.Waiting.class, results)
        .map(Result.Waiting::waiting)
        .map(waiting -> new Verdict(waiting.reason(), waiting.message()))
        .findFirst()
        .or(
            () ->
                only(Result.Blocked.class, results)
                    .map(
                        blocked ->
                            new Verdict(
                                Reason.BLOCKED, "Waiting for " + blocked.cause().name + "."))
                    .findFirst())
        .orElseGet(() -> new Verdict(Reason.RECONCILED, withNotes("As declared.", results)));
  }

  public static String withNotes(String message, List<Result> results) {
    return Stream.concat(
            Stream.of(message), only(Result.Done.class, results).map(Result.Done::note))
        .filter(note -> !note.isEmpty())
        .distinct()
        .collect(joining(" "));
  }

  public static List<PlannedChange> plan(List<Result> results) {
    return only(Result.Planned.class, results)
        .flatMap(planned -> planned.changes().stream())
        .toList();
  }

  public ResourceState state() {
    return switch (reason.outlook) {
      case TRYING -> reason == Reason.RECONCILED ? ResourceState.READY : ResourceState.RECONCILING;
      case STALLED, REFUSED -> ResourceState.STALLED;
      case HELD -> ResourceState.HELD;
    };
  }

  /** A plan is incomplete while a step is cut short, so that is said first. */
  private static Stream<Verdict> interruption(Result result) {
    return switch (result) {
      case Result.Failed(var _, Problem problem) ->
          Stream.of(new Verdict(problem.reason(), problem.getMessage()));
      case Result.Waiting(var _, Finding.Waiting waiting, boolean interrupted) when interrupted ->
          Stream.of(new Verdict(waiting.reason(), waiting.message()));
      default -> Stream.empty();
    };
  }

  private static <T extends Result> Stream<T> only(Class<T> type, List<Result> results) {
    return results.stream().filter(type::isInstance).map(type::cast);
  }
}
