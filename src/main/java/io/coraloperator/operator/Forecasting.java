package io.coraloperator.operator;

import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.Managed;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.claims.Claimant;
import io.coraloperator.claims.Claims.Succession;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.gate.Gate;
import io.coraloperator.operator.gate.RolloutView;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StepRunner;
import io.coraloperator.plan.Steps;
import io.coraloperator.plan.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes the way that {@link Reconciliation} would for a resource that nobody has applied, and only
 * plans.
 */
final class Forecasting {
  private final Managed resource;
  private final DesiredState desired;
  private final Controls controls;
  private final ReconcileContext context;
  private final List<String> notes = new ArrayList<>();
  private Optional<ResourcePlan.Removal> removal = Optional.empty();

  Forecasting(Managed resource, DesiredState desired, Controls controls, ReconcileContext context) {
    this.resource = resource;
    this.desired = desired;
    this.controls = controls;
    this.context = context;
  }

  Forecast run(Optional<RolloutView> rollout) {
    List<Result> results =
        new StepRunner(true, context.redactor(), StepRunner.Owner.NONE)
            .forUnreviewed()
            .run(steps());
    boolean changes = !Verdict.plan(results).isEmpty();
    if (changes && controls.frozen()) {
      notes.add(
          controls.planning()
              ? "None of this is done while %s is Plan.".formatted(controls.modeField())
              : "None of this is done while %s is true.".formatted(controls.suspendField()));
    }
    if (resource.isMarkedForDeletion()) {
      noteDependents();
    }
    return new Forecast(
        results,
        controls.frozen(),
        notes,
        removal.filter(_ -> changes),
        rollout
            .filter(_ -> changes && !resource.leaving() && !controls.frozen())
            .flatMap(this::turn),
        context.redactor()::clean);
  }

  private List<Step> steps() {
    if (resource.leaving() && resource.hasFinalizer(resource.finalizer())) {
      return leave();
    }
    if (resource.isMarkedForDeletion()) {
      return only("It manages nothing, so nothing is removed.");
    }
    return controls.suspended()
        ? only("Nothing is checked or changed while %s is true.".formatted(controls.suspendField()))
        : desired.ensure();
  }

  private List<Step> leave() {
    if (resource.getSpec().deletionPolicy() == Lifecycle.DeletionPolicy.ORPHAN) {
      return only("Everything is left as it is, since spec.deletionPolicy is Orphan.");
    }
    context.removing = true;
    return List.of(
        Step.branch(
            "the removal",
            steps -> {
              Claim claim = desired.claim();
              switch (claim.succession(resource.removalConfirmed(), context.now())) {
                case Succession.HandedOver(Claimant holder) ->
                    notes.add(
                        "%s carries on, so nothing is removed.".formatted(claim.name(holder)));
                case Succession.Offer(Claimant successor) ->
                    notes.add(
                        "%s takes its place, so nothing is removed."
                            .formatted(claim.name(successor)));
                case Succession.Obstructed(Claimant successor) -> {
                  notes.add(
                      "It is held until it is confirmed, since %s may be meant to take its place, and cannot yet."
                          .formatted(claim.name(successor)));
                  remove(steps);
                }
                case Succession.Undecided _, Succession.Vacant _ -> remove(steps);
              }
            }));
  }

  private void remove(Steps steps) {
    removal =
        Optional.of(
            resource.removalConfirmed()
                ? ResourcePlan.Removal.CONFIRMED
                : ResourcePlan.Removal.UNCONFIRMED);
    desired.remove().forEach(steps::add);
  }

  private void noteDependents() {
    List<String> staying =
        desired.dependents().stream()
            .filter(part -> !part.isMarkedForDeletion())
            .map(part -> part.getKind() + " " + part.getMetadata().getName())
            .sorted()
            .limit(10)
            .toList();
    if (!staying.isEmpty()) {
      notes.add("These still name it: %s.".formatted(String.join(", ", staying)));
    }
  }

  private Optional<ResourcePlan.Turn> turn(RolloutView rollout) {
    if (!(Read.optional(
            () ->
                resource
                    .gated()
                    .flatMap(gated -> Gate.waveFor(resource, gated, desired, rollout, context)))
        instanceof Read.Found(String name))) {
      return Optional.empty();
    }
    if (rollout.spec().isEmpty()) {
      notes.add("It waits for CoralRollout %s, which does not exist.".formatted(rollout.name()));
    }
    return rollout
        .spec()
        .flatMap(
            spec ->
                rollout
                    .wave(Optional.of(name))
                    .map(
                        wave ->
                            new ResourcePlan.Turn(
                                rollout.name(), wave.name(), spec.allWaves().indexOf(wave))));
  }

  private List<Step> only(String note) {
    notes.add(note);
    return List.of();
  }
}
