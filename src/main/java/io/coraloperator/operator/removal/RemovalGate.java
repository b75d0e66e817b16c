package io.coraloperator.operator.removal;

import io.coraloperator.api.Api;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RemovalRecord.State;
import io.coraloperator.claims.AskedRemoval;
import io.coraloperator.claims.Claimant;
import io.coraloperator.claims.Claims.Succession;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StepRunner;
import io.coraloperator.plan.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The gate before a removal's steps. It lets one deliberate removal through after a short delay,
 * hands over to a successor, and holds whatever looks like an accident.
 */
public final class RemovalGate {
  /** On a resource whose removal is part of a burst, so that the hold outlasts a lost status. */
  public static final String HELD = Api.GROUP + "/removal-held";

  static final String GATE = "the go-ahead";

  /** How long a removal that is due waits for others to be judged, before it counts them in. */
  private static final Duration LONGEST_DOUBT = Duration.ofMinutes(1);

  private final Managed resource;
  private final DesiredState desired;
  private final ReconcileContext context;
  private final Claim claim;
  private RemovalRecord record;

  /** Why nothing is removed, once that is known. */
  private Optional<String> leftBecause = Optional.empty();

  RemovalGate(Managed resource, DesiredState desired, ReconcileContext context) {
    this.resource = resource;
    this.desired = desired;
    this.context = context;
    this.claim = desired.claim();
    this.record =
        resource
            .removal()
            .orElseGet(
                () ->
                    new RemovalRecord(
                        resource.annotation(HELD).isPresent() ? State.HELD : State.UNDECIDED,
                        Optional.ofNullable(resource.getMetadata().getDeletionTimestamp())
                            .orElseGet(() -> Step.nextSecond(context.now()).toString()),
                        null));
  }

  RemovalRecord record() {
    return record;
  }

  Optional<String> leftBecause() {
    return leftBecause;
  }

  /** Notes that nothing is being removed from a live cluster for now. A hold or a start stands. */
  void pause() {
    if (record.state() != State.HELD && record.state() != State.STARTED) {
      enter(State.INACTIVE, null);
    }
  }

  /** Done once the resource may go. {@code unheld} skips the delay and every hold. */
  Step step(boolean unheld) {
    return new Step(GATE, () -> observe(unheld || record.state() == State.STARTED));
  }

  private Finding observe(boolean unheld) {
    if (record.state() == State.UNDECIDED) {
      // If what follows fails, this resource keeps no other removal in doubt.
      pause();
    }
    Succession next =
        claim.succession(unheld, Instant.parse(record.askedAt()).plus(desired.removalDelay()));
    if (next instanceof Succession.HandedOver(Claimant holder)) {
      return leave("%s carries on.".formatted(claim.name(holder)));
    }
    if (next instanceof Succession.Offer(Claimant successor)) {
      pause();
      return context.planning()
          ? Finding.FINE
          : Finding.waiting(
              "%s is taking this one's place, so nothing is removed."
                  .formatted(claim.name(successor)));
    }
    if (context.planning()) {
      pause();
      return new Finding.Branch(desired.remove());
    }
    if (next instanceof Succession.Undecided(Claimant newcomer)
        && (record.state() != State.STARTED || !claim.self().state().holds())) {
      return awaitNewcomer(newcomer);
    }
    if (unheld) {
      return start();
    }
    if (desired.clusterIsGone()) {
      pause();
      return proceed();
    }
    if (record.state() == State.INACTIVE && desired.mayRemoveNothing()) {
      // A step that could not be worked out counts as something to remove.
      List<Result> rehearsed = StepRunner.rehearse(desired.remove(), context.redactor());
      if (rehearsed.stream().allMatch(Result.Done.class::isInstance)) {
        return Finding.fine(Verdict.withNotes("", rehearsed));
      }
    }
    return hold(next);
  }

  private Finding awaitNewcomer(Claimant newcomer) {
    if (record.state() == State.INACTIVE) {
      enter(State.UNDECIDED, null);
    }
    String name = claim.name(newcomer);
    return Finding.waiting(
        newcomer.neighbours(claim.self())
            ? "Waiting for the first reconcile of %s, which may be this one under another name."
                .formatted(name)
            : "Settling which resource manages %s.".formatted(resource.claimed()));
  }

  private Finding hold(Succession next) {
    var asked = new AskedRemoval(claim.self().cluster(), Instant.parse(record.askedAt()));
    Bursts bursts = desired.bursts();
    if (record.state() != State.HELD && record.state() != State.PENDING) {
      publish(State.PENDING, Step.nextSecond(context.now()).plus(desired.removalDelay()));
    }
    Instant due = Instant.parse(Optional.ofNullable(record.startsAt()).orElse(record.askedAt()));
    Duration left = Duration.between(context.now(), due);
    boolean doubt =
        record.state() == State.PENDING && !left.isPositive() && bursts.mayInclude(asked);
    if (record.state() == State.HELD
        || bursts.includes(asked)
        || (doubt && left.plus(LONGEST_DOUBT).isNegative())) {
      enter(State.HELD, null);
      context.writer().setAnnotation(HELD, record.askedAt());
      throw new Problem(
          Reason.REMOVAL_HELD,
          "It is held, because removals on several clusters were asked for within 10 minutes in this namespace%s."
              .formatted(bursts.account().map(" or through CoralAccount "::concat).orElse("")));
    }
    if (next instanceof Succession.Obstructed(Claimant successor)) {
      throw obstruction(successor);
    }
    if (left.isPositive() || doubt) {
      return Finding.waiting(
              "It starts at %s, unless other removals make it part of a burst.".formatted(due))
          .after(doubt ? Duration.ofSeconds(1) : left);
    }
    bursts.noteStart(asked);
    return start();
  }

  private Problem obstruction(Claimant successor) {
    String name = claim.name(successor);
    if (successor.is(Claimant.Trait.SILENT) && successor.canSucceed(claim.self())) {
      return new Problem(
          Reason.REMOVAL_HELD,
          "It is held, because %s would take this one's place, but has not done so for minutes. Check that an operator runs it."
              .formatted(name));
    }
    if (!successor.neighbours(claim.self())) {
      return new Problem(
          Reason.REMOVAL_HELD,
          "It is held, because %s would take this one's place, but has no clusterResourceId to prove that it is on the same cluster."
              .formatted(name));
    }
    if (successor.lacksCloudOf(claim.self()) && successor.cluster().uid().isPresent()) {
      return new Problem(
          Reason.UNFIT_SUCCESSOR,
          "It is held, because %s would take this one's place, but reaches the cluster with no clusterResourceId, so what this one manages in the cloud would be left with no owner. To keep everything, apply a %s that uses the id."
              .formatted(name, resource.getKind()));
    }
    return new Problem(
        Reason.REMOVAL_HELD,
        "It is held, because %s %s, but cannot act yet%s. Once it can, it takes over and nothing is removed."
            .formatted(
                name,
                successor.cluster().matches(claim.self().cluster())
                    ? "would take this one's place"
                    : "may be this one under another name",
                successor.state() == ClaimRecord.State.NONE ? "; its status says why" : ""));
  }

  private Finding start() {
    if (record.state() != State.STARTED) {
      publish(State.STARTED, Step.nextSecond(context.now()));
    }
    return proceed();
  }

  private Finding proceed() {
    claim.exclude();
    return new Finding.Branch(desired.remove());
  }

  private Finding leave(String because) {
    leftBecause = Optional.of(because);
    return new Finding.Branch(List.of());
  }

  private void enter(State state, @Nullable Instant startsAt) {
    record =
        new RemovalRecord(state, record.askedAt(), startsAt == null ? null : startsAt.toString());
  }

  /** Lets other removals see this one before it looks at them. */
  private void publish(State state, Instant startsAt) {
    enter(state, startsAt);
    context.writer().setStatusField("removal", record);
  }
}
