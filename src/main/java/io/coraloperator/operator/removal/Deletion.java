package io.coraloperator.operator.removal;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Api;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.operator.Controls;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Reconciliation;
import io.coraloperator.operator.watch.Teardown;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reconciles a resource that is being deleted and has something to clean up. It leaves everything
 * in place, waits, or goes through the {@link RemovalGate}, and words the result.
 */
public final class Deletion {
  /** How long a confirmed removal may keep its namespace from going. */
  private static final Duration LONGEST_LAST_EFFORT = Duration.ofMinutes(10);

  private static final int STEPS_NAMED = 3;

  /** How the reconcile ends. */
  public sealed interface End {
    /** The finalizer can come off. The fields are those of the event. */
    record Finished(boolean warning, String reason, String message) implements End {}

    record Unfinished(Reconciliation.Outcome outcome) implements End {}
  }

  private final Managed resource;
  private final DesiredState desired;
  private final Controls controls;
  private final ReconcileContext context;
  private final Teardown teardown;
  private final RemovalGate removal;

  public Deletion(
      Managed resource,
      DesiredState desired,
      Controls controls,
      ReconcileContext context,
      Teardown teardown) {
    this.resource = resource;
    this.desired = desired;
    this.controls = controls;
    this.context = context;
    this.teardown = teardown;
    this.removal = new RemovalGate(resource, desired, context);
  }

  public RemovalRecord record() {
    return removal.record();
  }

  public End run(Function<List<Step>, List<Result>> runner) {
    boolean orphan = resource.getSpec().deletionPolicy() == Lifecycle.DeletionPolicy.ORPHAN;
    if (orphan && (resource.isMarkedForDeletion() || !controls.frozen())) {
      return new End.Finished(false, "Released", "Left everything as it is.");
    }
    boolean namespaceIsGoing;
    try {
      if (teardown.definitionIsGoing(resource, context)) {
        return abandoned("CRD");
      }
      namespaceIsGoing = teardown.namespaceIsGoing(resource, context);
    } catch (Problem problem) {
      return unfinished(List.of(new Result.Failed(removal.step(false), problem)));
    }
    if (namespaceIsGoing && (controls.frozen() || !resource.removalConfirmed())) {
      return abandoned("namespace");
    }
    if (controls.suspended()) {
      removal.pause();
      return unfinished(
          Reason.SUSPENDED,
          "%s holds it. Set that to false to go on.".formatted(controls.suspendField()),
          List.of());
    }
    List<Result> results =
        runner.apply(orphan ? List.of() : List.of(removal.step(resource.removalConfirmed())));
    if (controls.planning()) {
      removal.pause();
    } else if (results.stream().allMatch(Result.Done.class::isInstance)) {
      return removal
          .leftBecause()
          .map(
              because ->
                  new End.Finished(false, "Released", "Left everything as it is. " + because))
          .orElseGet(
              () ->
                  new End.Finished(
                      false,
                      "Removed",
                      Verdict.withNotes("Removed what this resource managed.", results)));
    }
    if (namespaceIsGoing && !worthAnotherTry(results)) {
      return new End.Finished(
          true,
          "Released",
          "Its namespace is being deleted, so it removed only what it still could. %s %s"
              .formatted(Verdict.of(results).message(), leftToDo(results)));
    }
    return unfinished(results);
  }

  private End abandoned(String what) {
    return new End.Finished(
        true,
        "Released",
        "Its %s is being deleted, so this was left as it is: %s, with all that belongs to it, on %s. Applying the manifest again picks it up."
            .formatted(what, resource.claimed(), desired.clusterName()));
  }

  private boolean worthAnotherTry(List<Result> results) {
    Instant began =
        Instant.parse(Optional.ofNullable(record().startsAt()).orElse(record().askedAt()));
    return context.now().isBefore(began.plus(LONGEST_LAST_EFFORT))
        && results.stream()
            .anyMatch(
                result ->
                    result instanceof Result.Waiting
                        || (result instanceof Result.Failed(var _, Problem problem)
                            && !problem.reason().needsPerson()));
  }

  private End unfinished(List<Result> results) {
    Verdict verdict = Verdict.of(results);
    String orphan = "To leave everything as it is, set spec.deletionPolicy to Orphan.";
    return switch (verdict.reason()) {
      case RECONCILED, CHANGES_PENDING ->
          unfinished(
              Reason.CHANGES_PENDING,
              "Plan mode holds this removal; status.plan lists what it would change. Set %s to Apply to go ahead."
                  .formatted(controls.modeField()),
              results);
      case PROGRESSING ->
          record().state() == RemovalRecord.State.PENDING
              ? unfinished(Reason.PROGRESSING, verdict.message(), results)
              : new End.Unfinished(new Reconciliation.Outcome(verdict, results));
      case REMOVAL_HELD, UNFIT_SUCCESSOR ->
          unfinished(
              verdict.reason(),
              "%s To go ahead, set the annotation %s to true. %s%s"
                  .formatted(
                      verdict.message(),
                      Api.CONFIRM_REMOVAL,
                      orphan,
                      resource.isMarkedForDeletion() ? "" : " To call it off, restore spec.agent."),
              results);
      default ->
          unfinished(
              verdict.reason(),
              "%s %s %s".formatted(verdict.message(), orphan, leftToDo(results)),
              results);
    };
  }

  private End unfinished(Reason reason, String message, List<Result> results) {
    String opening =
        resource.isMarkedForDeletion()
            ? "This %s is being removed".formatted(resource.getKind())
            : "The agent of this %s is being removed".formatted(resource.getKind());
    return new End.Unfinished(
        new Reconciliation.Outcome(
            new Verdict(
                reason,
                "%s, which takes away %s. %s".formatted(opening, desired.atStake(), message)),
            results));
  }

  private String leftToDo(List<Result> results) {
    List<String> steps =
        results.stream()
            .filter(result -> !(result instanceof Result.Done))
            .map(result -> result.step().name)
            .distinct()
            .toList();
    String left =
        steps.stream().limit(STEPS_NAMED).collect(joining(", "))
            + (steps.size() > STEPS_NAMED ? ", and what follows" : "");
    return "Left to do: %s.".formatted(left.equals(RemovalGate.GATE) ? "all of it" : left);
  }
}
