package io.coraloperator.helm;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.yaml.Yaml;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Brings a release to the declared chart and values: install, upgrade, or recover. */
public final class Upgrade {
  /** Twice helm's default time-out; a revision pending for longer has lost its process. */
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

  private static final Finding LOOK_AGAIN =
      Finding.waiting("Reading Helm's record again.").after(Duration.ZERO);

  private final Release release;
  private final Chart chart;
  private final UpgradeDecision decision;
  private final Supplier<Values> values;

  public Upgrade(Release release, Chart chart, Supplier<Values> values) {
    this.release = release;
    this.chart = chart;
    this.values = values;
    this.decision = new UpgradeDecision(chart, values, release.owner, release);
  }

  /**
   * Pulls the chart of a release that is yet to be installed, so that a wrong one stops all writes.
   */
  public Step chartStep() {
    return Step.check(
        "the chart",
        () -> {
          if (release.current().isEmpty()) {
            release.helm.fetch(chart);
          }
        });
  }

  public Step step() {
    return new Step("the Helm release", this::observe).owning();
  }

  private Finding observe() {
    return switch (release.current().map(decision::stateOf).orElseGet(ReleaseState.Absent::new)) {
      case ReleaseState.Absent _ -> Finding.needed(deploy(Optional.empty()));
      case ReleaseState.Locked(Revision pending) -> unlock(pending);
      case ReleaseState.InSync(Revision current) -> accept(current);
      case ReleaseState.Failed(Revision attempt, Revision lastGood) ->
          Finding.needed(release.rollBack(attempt, lastGood)).then(LOOK_AGAIN);
      case ReleaseState.RolledBack(Revision attempt) -> throw rolledBack(attempt);
      case ReleaseState.OutOfSync(Revision current) -> Finding.needed(deploy(Optional.of(current)));
    };
  }

  /** Once the failed change is taken back, making it again is a new change. */
  private Finding accept(Revision current) {
    return current.isRollback()
        ? release.marking(Map.of(Mark.ACCEPTED, Integer.toString(current.number())))
        : Finding.FINE;
  }

  private Problem rolledBack(Revision attempt) {
    String cause =
        attempt.description().contains(" failed: ")
            ? attempt.description()
            : "Its rollout did not finish within the deadline";
    return new Problem(
        Reason.ROLLED_BACK,
        "The upgrade of %s to revision %d was rolled back. %s. Correct the chart or values, or set the annotation %s to try again."
            .formatted(release.name(), attempt.number(), cause, Api.RECONCILE_AT));
  }

  /**
   * Reconciles of one release never overlap, so the operator's own pending revision has no process.
   */
  private Finding unlock(Revision pending) {
    boolean own =
        switch (pending.status()) {
          case "pending-rollback" ->
              release.before(pending).filter(undone -> undone.beingUndone).isPresent();
          case "uninstalling" -> false;
          default -> pending.ownLabels().isPresent();
        };
    if (!own && pending.begunAt.plus(ABANDONED_AFTER).isAfter(release.clock.instant())) {
      throw new Problem(
          Reason.RELEASE_BUSY,
          "Someone else's helm is at work on %s (%s). The operator waits for it, for up to 10 minutes."
              .formatted(release.name(), pending.status()));
    }
    Change giveUp =
        Change.update(
            release.name().toString(),
            List.of(FieldChange.of("status", pending.status(), "failed")),
            () -> release.write(() -> Releases.markFailed(release.target.get(), pending)));
    return Finding.needed(giveUp, deploy(Optional.of(pending)));
  }

  private Change deploy(Optional<Revision> current) {
    // A plan fails on a wrong chart just as Apply would.
    release.helm.fetch(chart);
    List<FieldChange> fields = new ArrayList<>();
    if (current.filter(revision -> revision.has(chart)).isEmpty()) {
      fields.add(
          FieldChange.of(
              "chart",
              current
                  .map(revision -> revision.chartName() + " " + revision.chartVersion())
                  .orElse(null),
              chart));
    }
    current
        .filter(revision -> !revision.deployed())
        .ifPresent(revision -> fields.add(FieldChange.of("status", revision.status(), "deployed")));
    fields.addAll(
        values
            .get()
            .changesFrom(
                current
                    .map(Revision::values)
                    .orElseGet(() -> Values.of(Yaml.JSON.createObjectNode()))));
    var labels =
        new ReleaseLabels(
            current.isEmpty(),
            release.nextRevision(),
            ReleaseLabels.attemptOf(release.owner),
            ReleaseLabels.chartOf(chart),
            release.purpose);
    return new Change(
            current.isEmpty() ? Change.Action.INSTALL : Change.Action.UPGRADE,
            release.name().toString(),
            fields,
            () -> {
              try {
                release.write(
                    () ->
                        release.helm.deploy(
                            release.target.get(),
                            release.name(),
                            input(labels, current.isEmpty())));
              } catch (Problem failure) {
                throw rollbackIsDue(failure, labels)
                    ? new StillWaiting("Rolling back. " + failure.getMessage())
                    : failure;
              }
            })
        .toward(chart + " " + values.get().tree());
  }

  private Helm.Input input(ReleaseLabels labels, boolean first) {
    Values given = values.get();
    return new Helm.Input(
        chart, Yaml.write(given.tree()), given.description(), labels.text(), first);
  }

  private boolean rollbackIsDue(Problem failure, ReleaseLabels labels) {
    return failure.reason() == Reason.HELM_FAILED
        && release
            .current()
            .filter(revision -> revision.number() == labels.revision())
            .flatMap(decision::rollbackTarget)
            .isPresent();
  }
}
