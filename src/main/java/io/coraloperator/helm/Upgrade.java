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
  private final Supplier<Values> values;

  public Upgrade(Release release, Chart chart, Supplier<Values> values) {
    this.release = release;
    this.chart = chart;
    this.values = values;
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
    return new Step(
            "the Helm release",
            () ->
                release
                    .current()
                    .map(this::observe)
                    .orElseGet(() -> Finding.needed(deploy(Optional.empty()))))
        .owning();
  }

  private Finding observe(Revision current) {
    if (current.inProgress()) {
      return unlock(current);
    }
    String number = Integer.toString(current.number());
    if (current.deployed() && current.has(chart, values.get())) {
      // Once the failed change is taken back, making it again is a new change.
      return current.isRollback() ? release.marking(Map.of(Mark.ACCEPTED, number)) : Finding.FINE;
    }
    if (isFailedAttempt(current) && !Helm.mayPass(current.description())) {
      Optional<Revision> good = Releases.lastGoodBefore(release.target.get(), current);
      if (good.isPresent()) {
        return Finding.needed(release.rollBack(current, good.get())).then(LOOK_AGAIN);
      }
    }
    if (current.isRollback() && !release.mark(Mark.ACCEPTED).equals(Optional.of(number))) {
      before(current)
          .filter(this::isThisAttempt)
          .ifPresent(
              undone -> {
                String cause =
                    undone.description().contains(" failed: ")
                        ? undone.description()
                        : "Its rollout did not finish within the deadline";
                throw new Problem(
                    Reason.ROLLED_BACK,
                    "The upgrade of %s to revision %d was rolled back. %s. Correct the chart or values, or set the annotation %s to try again."
                        .formatted(release.name(), undone.number(), cause, Api.RECONCILE_AT));
              });
    }
    return Finding.needed(deploy(Optional.of(current)));
  }

  private boolean isFailedAttempt(Revision revision) {
    return revision.status().equals("failed") && isThisAttempt(revision);
  }

  private boolean isThisAttempt(Revision revision) {
    return revision.ownStamp().filter(stamp -> !stamp.predatesRequestOf(release.owner)).isPresent()
        && revision.has(chart, values.get());
  }

  private Optional<Revision> before(Revision revision) {
    return Releases.numbered(release.target.get(), release.name(), revision.number() - 1);
  }

  /**
   * Reconciles of one release never overlap, so the operator's own pending revision has no process.
   */
  private Finding unlock(Revision pending) {
    boolean own =
        switch (pending.status()) {
          case "pending-rollback" ->
              before(pending).filter(undone -> undone.beingUndone).isPresent();
          case "uninstalling" -> false;
          default -> pending.ownStamp().isPresent();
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
    var stamp =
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
                            chart,
                            values.get(),
                            stamp,
                            current.isEmpty()));
              } catch (Problem failure) {
                throw rollbackIsDue(failure, stamp)
                    ? new StillWaiting("Rolling back. " + failure.getMessage())
                    : failure;
              }
            })
        .toward(chart + " " + values.get().tree());
  }

  private boolean rollbackIsDue(Problem failure, ReleaseLabels stamp) {
    return failure.reason() == Reason.HELM_FAILED
        && release
            .current()
            .filter(
                revision ->
                    revision.number() == stamp.revision()
                        && isFailedAttempt(revision)
                        && !Helm.mayPass(revision.description()))
            .flatMap(failed -> Releases.lastGoodBefore(release.target.get(), failed))
            .isPresent();
  }
}
