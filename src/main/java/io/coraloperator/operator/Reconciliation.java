package io.coraloperator.operator;

import io.coraloperator.api.Api;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.Managed;
import io.coraloperator.api.ManagedStatus;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.operator.gate.Gate;
import io.coraloperator.operator.gate.RolloutView;
import io.coraloperator.operator.removal.Deletion;
import io.coraloperator.operator.removal.RemovalGate;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.status.ResourceWriter;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.StaleView;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StepRunner;
import io.coraloperator.plan.UndoneWrites;
import io.coraloperator.plan.Verdict;
import io.coraloperator.plan.Waits;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs one reconcile of one resource: chooses between suspension, deletion and the desired state,
 * runs the steps, and writes status and events.
 */
public final class Reconciliation implements StepRunner.Owner, Gate.Runs {
  private static final Set<Change.Action> REPAIRS =
      EnumSet.of(Change.Action.CREATE, Change.Action.UPDATE, Change.Action.DELETE);
  private static final String DEPENDENTS = Api.GROUP + "/dependents";

  /** What the reconcile came to. */
  public record Outcome(Verdict verdict, List<Result> results, Optional<Duration> checkWithin) {
    public Outcome(Verdict verdict, List<Result> results) {
      this(verdict, results, Optional.empty());
    }

    /** Asks for the next reconcile to come no later than this. */
    public Outcome within(Duration time) {
      return new Outcome(verdict, results, Optional.of(time).filter(Duration::isPositive));
    }
  }

  /** What the resource's kind gives one reconcile. */
  interface Kind {
    DesiredState desired(Managed resource);

    /** Empty if the resource is in no rollout. */
    Optional<RolloutView> rollout();
  }

  private final Managed resource;
  private final Kind kind;
  private final Controls controls;
  private final ReconcileContext context;
  private final Services services;
  private final ResourceWriter writer;
  private final UndoneWrites undone;

  /** A change to a resource that was Ready, with nothing new asked of it, repairs drift. */
  private final boolean wasSettled;

  /** While a change waits for its wave, this is for the spec that was last let through. */
  private DesiredState desired;

  private @Nullable RemovalRecord removal;
  private @Nullable RolloutRecord rollout;

  Reconciliation(
      Managed resource,
      Kind kind,
      Controls controls,
      ReconcileContext context,
      Services services,
      UndoneWrites undone,
      boolean wasSettled) {
    this.resource = resource;
    this.kind = kind;
    this.desired = kind.desired(resource);
    this.rollout = resource.rollout().orElse(null);
    this.controls = controls;
    this.context = context;
    this.services = services;
    this.writer = context.writer();
    this.undone = undone;
    this.wasSettled = wasSettled;
  }

  /** Empty once the resource needs no more reconciles. */
  Optional<Outcome> run() {
    Waits.reportWaitsTo(this::reportWait);
    try {
      Optional<Outcome> outcome = decide();
      outcome.ifPresent(this::report);
      return outcome;
    } finally {
      desired.claim().close();
    }
  }

  private Optional<Outcome> decide() {
    boolean deleting = resource.isMarkedForDeletion();
    if (!deleting
        && !resource.hasFinalizer(DEPENDENTS)
        && desired.dependents().stream()
            .anyMatch(dependent -> !controls.planning() || !dependent.getFinalizers().isEmpty())) {
      writer.setFinalizer(DEPENDENTS, true);
    }
    if (resource.leaving() && resource.hasFinalizer(resource.finalizer())) {
      return leave();
    }
    if (deleting) {
      return awaitDependents();
    }
    if (resource.removal().isPresent() || resource.annotation(RemovalGate.HELD).isPresent()) {
      forgetRemoval();
    }
    return Optional.of(controls.suspended() ? suspension() : ensure());
  }

  private Outcome suspension() {
    return new Outcome(
        new Verdict(
            Reason.SUSPENDED,
            "Nothing is checked or changed while %s is true. Set it to false to go on."
                .formatted(controls.suspendField())),
        List.of());
  }

  private Outcome ensure() {
    if (controls.planning()) {
      return ensure(UnaryOperator.identity());
    }
    Optional<Gate> gate =
        resource
            .gated()
            .flatMap(
                gated ->
                    kind.rollout().map(view -> new Gate(resource, gated, view, context, this)));
    Outcome outcome = gate.map(Gate::run).orElseGet(() -> ensure(UnaryOperator.identity()));
    rollout = gate.map(Gate::record).orElse(null);
    return outcome;
  }

  @Override
  public DesiredState desired(Managed copy) {
    return kind.desired(copy);
  }

  @Override
  public Outcome apply(DesiredState chosen, UnaryOperator<StepRunner> runner) {
    desired = chosen;
    return ensure(runner);
  }

  private Outcome ensure(UnaryOperator<StepRunner> runner) {
    List<Result> results =
        runner
            .apply(new StepRunner(controls.planning(), context.redactor(), this))
            .run(desired.ensure(), undone);
    undone.review(results);
    Verdict verdict = Verdict.of(results, controls.modeField());
    return new Outcome(
        verdict.reason() == Reason.CHANGES_PENDING
            ? verdict
            : new Verdict(verdict.reason(), verdict.message() + controls.note()),
        results);
  }

  private Optional<Outcome> leave() {
    context.removing = true;
    var deletion = new Deletion(resource, desired, controls, context, services.teardown());
    return switch (deletion.run(
        new StepRunner(controls.planning(), context.redactor(), this)::run)) {
      case Deletion.End.Unfinished(Outcome outcome) -> {
        removal = deletion.record();
        yield Optional.of(outcome);
      }
      case Deletion.End.Finished(boolean warning, String reason, String message) -> {
        writer.setFinalizer(resource.finalizer(), false);
        services.events().post(resource, warning, reason, context.redactor().clean(message));
        if (!writer.gone()) {
          forgetRemoval();
          throw new StaleView();
        }
        yield Optional.empty();
      }
    };
  }

  /** A confirmation is for one removal, so it must not be left to let the next one through. */
  private void forgetRemoval() {
    writer.setAnnotation(Api.CONFIRM_REMOVAL, null);
    writer.setAnnotation(RemovalGate.HELD, null);
  }

  private Optional<Outcome> awaitDependents() {
    // One sync can delete a cluster just before its add-ons and pools, which need it to clean up.
    Duration grace =
        Duration.between(
            context.now(),
            Instant.parse(resource.getMetadata().getDeletionTimestamp())
                .plus(desired.removalDelay()));
    boolean orphan = resource.getSpec().deletionPolicy() == Lifecycle.DeletionPolicy.ORPHAN;
    List<String> left =
        resource.hasFinalizer(DEPENDENTS)
            ? desired.dependents().stream()
                .filter(
                    dependent -> !orphan || grace.isPositive() || dependent.isMarkedForDeletion())
                .map(dependent -> dependent.getKind() + " " + dependent.getMetadata().getName())
                .sorted()
                .toList()
            : List.of();
    if (left.isEmpty() || services.teardown().definitionIsGoing(resource, context)) {
      writer.setFinalizer(DEPENDENTS, false);
      return Optional.empty();
    }
    String message =
        "This deletion waits for the resources that name this one: %s. Delete them, or point them at another CoralCluster."
            .formatted(String.join(", ", left));
    return Optional.of(
        new Outcome(
            new Verdict(Reason.WAITING_FOR_DEPENDENTS, message),
            orphan && grace.isPositive()
                ? List.of(
                    new Result.Waiting(
                        new Step("its dependents", () -> Finding.FINE),
                        Finding.waiting(message).after(grace)))
                : List.of()));
  }

  private void report(Outcome outcome) {
    CommonStatus summary =
        new Conditions(resource, context.redactor(), context.now())
            .summarize(outcome.verdict(), outcome.results());
    ManagedStatus status =
        desired.status(summary, desired.claim().record(outcome.results()), removal, rollout);
    writer.setStatus(
        controls.planning() ? status.withoutProgressSince(resource.getStatus()) : status);

    StatusCondition ready = summary.condition(Conditions.READY).orElseThrow();
    Reason reason = outcome.verdict().reason();
    services
        .telemetry()
        .removalHeld(resource, reason == Reason.REMOVAL_HELD || reason == Reason.UNFIT_SUCCESSOR);
    if (reason != Reason.PROGRESSING
        && !lastReady().map(StatusCondition::reason).equals(Optional.of(ready.reason()))) {
      services
          .events()
          .post(
              resource,
              !ready.holds() && reason.outlook != Reason.Outlook.HELD,
              ready.holds() ? Conditions.READY : ready.reason(),
              ready.message());
    }
  }

  /** In the middle of a step, which must go on whatever becomes of this write. */
  private void reportWait(String message) {
    try {
      writer.setStatusField(
          "conditions",
          new Conditions(resource, context.redactor(), context.now()).waiting(message));
    } catch (StaleView | KubernetesClientException leftToTheReport) {
      // The reconcile's own report follows, and meets the same obstacle if it lasts.
    }
  }

  private Optional<StatusCondition> lastReady() {
    return Optional.ofNullable(resource.getStatus())
        .flatMap(status -> status.condition(Conditions.READY));
  }

  @Override
  public void takeOwnership() {
    writer.setFinalizer(resource.finalizer(), true);
  }

  @Override
  public void changed(Change.Action action, PlannedChange change) {
    boolean drift = wasSettled && REPAIRS.contains(action);
    if (drift) {
      services.telemetry().driftRepair(resource);
    }
    services.events().changed(resource, action, change, drift);
  }
}
