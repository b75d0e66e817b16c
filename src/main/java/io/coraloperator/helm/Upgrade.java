package io.coraloperator.helm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.helm.drift.Preview;
import io.coraloperator.helm.drift.Repair;
import io.coraloperator.helm.values.ReleaseValues;
import io.coraloperator.helm.values.Values;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.plan.Unreviewed;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Brings a release to the declared chart and values: install, upgrade, or recover. */
public final class Upgrade {
  private static final Finding.Waiting LOOK_AGAIN =
      Finding.waiting("Reading Helm's record again.").after(Duration.ZERO);
  private static final String TRY_AGAIN =
      "Correct the chart or values, or set the annotation %s to try again."
          .formatted(Api.RECONCILE_AT);

  private final Release release;
  private final DeclaredRelease declared;
  private final UpgradeDecision decision;
  private final Repair repair;
  private final Origin origin;

  public Upgrade(Release release, Chart chart, ReleaseValues values, Repair repair) {
    this(release, chart, values, repair, Origin.PLAIN);
  }

  public Upgrade(Release release, Chart chart, ReleaseValues values, Repair repair, Origin origin) {
    this.origin = origin;
    this.release = release;
    this.repair = repair;
    this.declared = new DeclaredRelease(release, chart, values);
    this.decision = new UpgradeDecision(declared::isIn, release.owner, release);
  }

  /**
   * Pulls the chart of a release that is yet to be installed, so that a wrong one stops all writes.
   */
  public Step chartStep() {
    return Step.check(
        "the chart",
        () -> {
          if (release.current().isEmpty()) {
            release.helm.fetch(declared.chart());
          }
        });
  }

  /** Brings the CRDs of the chart's crds/ folder to its version, ahead of an upgrade. */
  public Step crdStep() {
    return Step.branch(
        "the chart's CRDs",
        steps -> {
          if (state() instanceof ReleaseState.OutOfSync(Revision current)) {
            new Crds(release, declared.chart()).keep(steps, !declared.hasChart(current));
          }
        });
  }

  public Step step() {
    return new Step("the Helm release", this::observe).owning();
  }

  private ReleaseState state() {
    return release.current().map(decision::stateOf).orElseGet(ReleaseState.Absent::new);
  }

  private Finding observe() {
    return switch (state()) {
      case ReleaseState.Absent _ -> deploy(Optional.empty());
      case ReleaseState.Locked(Revision pending) ->
          new Unlock(release).finding(pending).then(LOOK_AGAIN);
      case ReleaseState.InSync(Revision current) -> accept(current);
      case ReleaseState.Failed(Revision current, Revision lastGood) ->
          Finding.needed(release.rollBack(current, lastGood)).then(LOOK_AGAIN);
      case ReleaseState.RolledBack(Revision attempt) ->
          throw new Problem(
              Reason.ROLLED_BACK,
              "%s was rolled back. %s. %s".formatted(describe(attempt), cause(attempt), TRY_AGAIN));
      case ReleaseState.RollbackFailed(Revision attempt, Revision rollback) ->
          throw new Problem(
              Reason.HELM_FAILED,
              "%s failed, and so did its rollback. %s. %s. %s"
                  .formatted(describe(attempt), cause(attempt), rollback.description(), TRY_AGAIN));
      case ReleaseState.HookFailed(Revision attempt) ->
          throw new Problem(
              Reason.HELM_FAILED,
              "A hook of %s failed, and is not run again. %s. %s"
                  .formatted(release.name(), attempt.description(), TRY_AGAIN));
      case ReleaseState.OutOfSync(Revision current) -> deploy(Optional.of(current));
    };
  }

  private Finding accept(Revision current) {
    Map<Mark, String> marks = new EnumMap<>(Mark.class);
    declared.values.missingMark(current).ifPresent(mark -> marks.put(Mark.VALUES, mark));
    if (current.isRollback()) {
      // Once the failed change is taken back, making it again is a new change.
      marks.put(Mark.ACCEPTED, Integer.toString(current.number()));
    }
    return marks.isEmpty() ? Finding.FINE : release.marking(marks);
  }

  private String describe(Revision attempt) {
    return "The upgrade of %s to %s %s (revision %d)"
        .formatted(release.name(), attempt.chartName(), attempt.chartVersion(), attempt.number());
  }

  private static String cause(Revision attempt) {
    return attempt
        .failure()
        .map(HelmErrors::withoutQuotedValues)
        .orElse(
            attempt.beingUndone
                ? "Its rollout did not finish within the deadline"
                : "Someone ran helm rollback");
  }

  private Finding deploy(Optional<Revision> current) {
    if (release.hasNothingToKeep()) {
      throw new StillWaiting(
          Finding.waiting("%s is installed once its change may start.".formatted(release.name()))
              .because(Reason.WAITING_FOR_ROLLOUT)
              .after(release.owner.getSpec().checkInterval()));
    }

    // A first install that never finished is made again, or its install hooks would never run.
    boolean first =
        current
            .filter(
                revision ->
                    !(revision.failed()
                        && revision.createdByOperator()
                        && (declared.isIn(revision)
                            || revision.description().contains("failed pre-install"))
                        && release.good().isEmpty()))
            .isEmpty();
    var change =
        new Change(
                current.isEmpty() ? Change.Action.INSTALL : Change.Action.UPGRADE,
                release.name().toString(),
                declared.changesFrom(current),
                () -> write(current, first))
            .toward(declared.chart() + declared.content() + declared.values.wanted().tree());
    return Finding.needed(change).andLater(() -> Finding.needed(objectChanges(current, first)));
  }

  private List<Change> objectChanges(Optional<Revision> current, boolean first) {
    return release
        .context
        .unreviewed()
        .map(
            limits ->
                new UnreviewedRendering(release, declared, release.context, limits)
                    .changes(preview(), first))
        .orElseGet(() -> preview().of(render(current, first)));
  }

  /**
   * The objects of a first install. It fails where the API server would refuse one, and writes
   * nothing.
   */
  public List<ObjectNode> rehearseInstall() {
    if (release.context.unreviewed().isPresent()) {
      throw Unreviewed.withheld(
          "The take-over by %s, which has to be rehearsed with the real values. Merge it in Plan mode first."
              .formatted(release.name()));
    }
    String manifest = render(Optional.empty(), true);
    var _ = preview().of(manifest);
    return release.objectsIn(manifest);
  }

  private String render(Optional<Revision> current, boolean first) {
    return release.helm.render(
        release.target(), release.name(), input(current, first, Helm.Apply.SERVER_SIDE));
  }

  private Preview preview() {
    return new Preview(release, new Crds(release, declared.chart())::defines, origin);
  }

  private void write(Optional<Revision> current, boolean first) {
    int next = release.nextRevision();
    List<Revision> behind =
        Stream.concat(current.stream(), release.good().stream()).distinct().toList();
    List<Runnable> restorations =
        behind.stream()
            .flatMap(revision -> new UnservedKinds(release).passOver(revision).stream())
            .toList();
    repair.clearConflicts();
    Helm.Input input =
        input(
            current,
            first,
            // A server-side install would overwrite CRDs that are there already, with what may be
            // older ones.
            first && !origin.takesOver() && new Crds(release, declared.chart()).anyExists()
                ? Helm.Apply.CLIENT_SIDE
                : ApplyMethod.after(release, behind));
    // Helm prunes nothing in an install, however often that is tried.
    release
        .rolledOut()
        .or(() -> Optional.of(0).filter(_ -> first))
        .ifPresent(kept -> release.history().makeRoomAfter(kept, next));
    try {
      release.run(() -> release.helm.deploy(release.target(), release.name(), input));
    } catch (Interruption failure) {
      if (release.nextRevision() == next) {
        release.write(() -> restorations.forEach(Runnable::run));
      }
      Optional<Revision> attempt =
          release
              .current()
              .filter(
                  revision -> revision.number() == next && failure.reason() == Reason.HELM_FAILED);
      if (attempt.filter(Revision::needsClientSide).isPresent()) {
        throw new StillWaiting(
            LOOK_AGAIN.saying(
                "Applying %s again as Helm 3 would, since server-side apply refuses one of its objects."
                    .formatted(release.name())));
      }
      throw attempt.map(decision::stateOf).filter(ReleaseState.Failed.class::isInstance).isPresent()
          ? new StillWaiting(LOOK_AGAIN.saying("Rolling back. " + failure.getMessage()))
          : failure;
    }
  }

  private Helm.Input input(Optional<Revision> current, boolean first, Helm.Apply apply) {
    int next = release.nextRevision();
    Map<Mark, String> marks =
        new EnumMap<>(
            Map.of(Mark.PURPOSE, release.purpose, Mark.VALUES, declared.values.mark(next)));
    marks.putAll(origin.marks());
    // What ran before the operator came is the revision to go back to.
    current
        .filter(
            revision ->
                revision.deployed() && revision.labels.isEmpty() && release.rolledOut().isEmpty())
        .ifPresent(revision -> marks.put(Mark.ROLLED_OUT, Integer.toString(revision.number())));
    var labels =
        new ReleaseLabels(
            first,
            next,
            ReleaseLabels.attemptOf(release.owner),
            ReleaseLabels.chartOf(declared.chart()),
            ReleaseLabels.sourceOf(declared.chart()),
            declared.content());
    Values values = declared.values.wanted();
    return new Helm.Input(
        declared.chart(),
        values.files(),
        values.description(),
        labels.text(marks),
        first,
        origin.takesOver(),
        apply);
  }
}
