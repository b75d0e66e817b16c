package io.coraloperator.operator.gate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Api;
import io.coraloperator.api.Gated;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Applied;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.RolloutStatus;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Reconciliation.Outcome;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StepRunner;
import io.coraloperator.plan.Verdict;
import io.coraloperator.waves.Approvals;
import io.coraloperator.waves.Membership;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * One reconcile of a rollout's member. While a change waits, the spec that was last let through
 * goes on being applied, and the present one is only planned.
 */
public final class Gate {
  /** During a soak the member is checked at least this often. */
  private static final Duration SOAK_CHECK = Duration.ofMinutes(1);

  /** A change that waits only for its turn has its charts rendered once it has waited this long. */
  private static final Duration RENDER_AFTER = Duration.ofMinutes(10);

  /** Runs a kind's steps for the gate. */
  public interface Runs {
    /** What should exist for the resource, or for a copy of it. */
    DesiredState desired(Managed resource);

    /** Applies it. Its claim and its status become those of this reconcile. */
    Outcome apply(DesiredState desired, UnaryOperator<StepRunner> runner);
  }

  private final Managed resource;
  private final Gated gated;
  private final GatedSpec spec;
  private final RolloutView rollout;
  private final ReconcileContext context;
  private final Runs runs;
  private final Optional<RolloutRecord> last;
  private @Nullable RolloutRecord record;

  public Gate(
      Managed resource, Gated gated, RolloutView rollout, ReconcileContext context, Runs runs) {
    this.resource = resource;
    this.gated = gated;
    this.spec = new GatedSpec(resource, gated);
    this.rollout = rollout;
    this.context = context;
    this.runs = runs;
    this.last = resource.rollout().map(spec::withImmediate);
    this.record = last.orElse(null);
  }

  /** What to keep in status. */
  public @Nullable RolloutRecord record() {
    return record;
  }

  public Outcome run() {
    boolean wasWaiting = last.filter(known -> known.state() == State.WAITING).isPresent();
    DesiredState wanted = runs.desired(wasWaiting ? spec.asJustEdited() : resource);
    RolloutRecord begun;
    try {
      begun = begin(resource, gated, wanted, rollout, context);
    } catch (Interruption unknown) {
      return unseen(unknown);
    }
    if (begun.state() == State.WAITING) {
      return hold(begun, wanted);
    }

    if (last.filter(
            known ->
                known.state() == begun.state() && Objects.equals(known.change(), begun.change()))
        .isEmpty()) {
      // After a crash, what has begun must not be taken for drift and undone.
      context.writer().setStatusField("rollout", begun);
    }
    record = begun;
    Outcome outcome = runs.apply(wanted, UnaryOperator.identity());
    return soaking(
        end(begun, outcome, false),
        rollout.spec().isEmpty() ? noting(outcome, missing()) : outcome);
  }

  /** The wave that the resource's present spec would wait for. It writes nothing. */
  public static Optional<String> waveFor(
      Managed resource,
      Gated gated,
      DesiredState wanted,
      RolloutView rollout,
      ReconcileContext context) {
    return Optional.of(begin(resource, gated, wanted, rollout, context))
        .filter(begun -> begun.state() == State.WAITING)
        .map(RolloutRecord::change)
        .map(change -> requireNonNullElse(change.wave(), Wave.REST.name()));
  }

  private static RolloutRecord begin(
      Managed resource,
      Gated gated,
      DesiredState wanted,
      RolloutView rollout,
      ReconcileContext context) {
    var spec = new GatedSpec(resource, gated);
    Optional<RolloutRecord> last = resource.rollout().map(spec::withImmediate);
    var reader = new InputReader(resource, gated, spec, wanted, context);
    return membership(rollout, context)
        .begin(
            last,
            new Membership.Sighting(
                gated.subject(),
                reader.read(last.map(RolloutRecord::inputs)),
                spec.fields(),
                reader::describe,
                rollout.wave(Optional.empty()).map(Wave::name),
                () -> Read.of(wanted::isInstalled)),
            rollout);
  }

  /** The record stays behind the spec, so later waves go on waiting. */
  private Outcome unseen(Interruption cause) {
    Step step =
        Step.check(
            "the gated inputs",
            () -> {
              throw cause;
            });
    List<Result> results =
        Stream.concat(
                StepRunner.rehearse(List.of(step), context.redactor()).stream(),
                keep(last.map(RolloutRecord::applied)).results().stream())
            .toList();
    return new Outcome(Verdict.of(results), results);
  }

  private Outcome hold(RolloutRecord begun, DesiredState wanted) {
    Change change = requireNonNull(begun.change());
    Optional<String> wave = rollout.wave(begun.keptWave()).map(Wave::name);
    Optional<RolloutStatus.Hold> hold = wave.flatMap(name -> rollout.hold(name, change.id()));
    Outcome kept = keep(Optional.ofNullable(begun.applied()));

    var planner = new StepRunner(true, context.redactor(), StepRunner.Owner.NONE);
    boolean brief =
        hold.isEmpty()
            && rollout.spec().isPresent()
            && Instant.parse(change.seenAt()).plus(RENDER_AFTER).isAfter(context.now());
    List<Result> plan =
        context.whilePlanning(() -> (brief ? planner.briefly() : planner).run(wanted.ensure()));

    boolean nothingToDo =
        plan.stream()
                .allMatch(result -> result instanceof Result.Done && !result.step().leftToOthers)
            && kept.verdict().reason() == Reason.RECONCILED;
    RolloutRecord ended = end(begun, kept, nothingToDo);
    if (nothingToDo) {
      return soaking(ended, rollout.spec().isEmpty() ? noting(kept, missing()) : kept);
    }

    var step = new Step("the pending change", () -> Finding.FINE);
    List<Result> results = new ArrayList<>(kept.results());
    results.add(new Result.Planned(step, Verdict.plan(plan)));
    plan.stream()
        .filter(result -> result instanceof Result.Waiting waiting && waiting.interrupted())
        .findFirst()
        .ifPresent(_ -> results.add(new Result.Waiting(step, Finding.waiting("Planning."))));

    Verdict waiting = waiting(change, wave.orElse(null), hold);
    Reason planned = Verdict.of(plan).reason();
    if (kept.verdict().reason() != Reason.RECONCILED
        && kept.verdict().reason() != Reason.WAITING_FOR_ROLLOUT) {
      return noting(new Outcome(kept.verdict(), results), waiting.message());
    }
    return noting(
        new Outcome(waiting, results),
        planned.needsPerson()
            ? "As it is, it will fail with %s: %s".formatted(planned, Verdict.of(plan).message())
            : "");
  }

  /**
   * With no record of what was let through, an edit cannot be told from drift in the cloud, and
   * both wait.
   */
  private Outcome keep(Optional<Applied> applied) {
    Finding.Waiting wait =
        Finding.waiting("This waits for its wave.")
            .because(Reason.WAITING_FOR_ROLLOUT)
            .after(resource.getSpec().checkInterval());
    return context.whileHolding(
        () ->
            runs.apply(
                runs.desired(applied.map(spec::asApplied).orElse(resource)),
                runner -> applied.isPresent() ? runner : runner.holding(wait)));
  }

  private RolloutRecord end(RolloutRecord begun, Outcome outcome, boolean nothingToDo) {
    boolean atRest = begun.state() != State.STARTED && begun.state() != State.INSTALLING;
    RolloutRecord ended =
        membership(rollout, context)
            .end(
                begun,
                Healths.of(outcome.results(), atRest, gated.busyIsHealthy()),
                nothingToDo,
                spec.fields(),
                soak(begun));
    record = ended;
    return ended;
  }

  /** Only a check at its end shows that a soak has gone well. */
  private Outcome soaking(RolloutRecord ended, Outcome outcome) {
    return soak(ended)
        .filter(_ -> ended.state() == State.SOAKING && ended.health() == Health.HEALTHY)
        .map(
            soak -> {
              Duration left =
                  Duration.between(context.now(), Instant.parse(ended.since()).plus(soak));
              return outcome.within(
                  ended.change() == null ? left : ObjectUtils.min(left, SOAK_CHECK));
            })
        .orElse(outcome);
  }

  private Optional<Duration> soak(RolloutRecord known) {
    return rollout.wave(known.keptWave()).map(Wave::soakTime);
  }

  private Verdict waiting(Change change, @Nullable String wave, Optional<RolloutStatus.Hold> hold) {
    String what = "The change %s (%s) waits".formatted(change.id(), change.summary());
    RolloutSpec found = rollout.spec().orElse(null);
    if (found == null || wave == null) {
      return new Verdict(Reason.ROLLOUT_NOT_FOUND, what + ". " + missing());
    }

    String earlier =
        found.allWaves().stream()
            .map(Wave::name)
            .takeWhile(name -> !name.equals(wave))
            .collect(joining(", "));
    String why =
        rollout
            .refusal()
            .or(
                () ->
                    hold.map(
                        held ->
                            held.message()
                                + (held.approvable()
                                    ? " "
                                        + Approvals.command(
                                            resource.getMetadata().getNamespace(),
                                            rollout.name(),
                                            wave,
                                            change.id())
                                    : "")))
            .orElse(
                earlier.isEmpty()
                    ? "It starts once manifests have settled and the wave has room."
                    : "Its turn comes after %s.".formatted(earlier));
    return new Verdict(
        Reason.WAITING_FOR_ROLLOUT,
        "%s in the wave %s of CoralRollout %s. %s".formatted(what, wave, rollout.name(), why));
  }

  private String missing() {
    return "CoralRollout %s does not exist, so no gated change can start. Create it, or approve one change on the CoralCluster with the annotation %s."
        .formatted(rollout.name(), Api.APPROVE);
  }

  private static Outcome noting(Outcome outcome, String note) {
    return new Outcome(
        new Verdict(outcome.verdict().reason(), (outcome.verdict().message() + " " + note).strip()),
        outcome.results(),
        outcome.checkWithin());
  }

  private static Membership membership(RolloutView rollout, ReconcileContext context) {
    return new Membership(rollout.name(), context.now().truncatedTo(ChronoUnit.MILLIS));
  }
}
