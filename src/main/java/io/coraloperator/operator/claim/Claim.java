package io.coraloperator.operator.claim;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ClaimRecord.State;
import io.coraloperator.api.Managed;
import io.coraloperator.claims.Claimant;
import io.coraloperator.claims.Claims;
import io.coraloperator.claims.Claims.Decision;
import io.coraloperator.claims.Claims.Succession;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.status.ResourceWriter;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Waits;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One resource's claim during a reconcile. It does what {@link Claims} decides, and records that.
 */
public final class Claim {
  private static final LoadingCache<String, Semaphore> EXCLUSIONS =
      Caffeine.newBuilder().weakValues().build(_ -> new Semaphore(1));

  /** Time-outs and throttling are not among these: they never cost a holder its claim. */
  private static final Set<Reason> REFUSALS =
      EnumSet.of(
          Reason.ACCOUNT_NOT_FOUND,
          Reason.INVALID_ACCOUNT,
          Reason.WRONG_ACCOUNT,
          Reason.CREDENTIALS_REJECTED,
          Reason.CLOUD_ACCESS_DENIED,
          Reason.INVALID_KUBECONFIG,
          Reason.KUBECONFIG_MISMATCH,
          Reason.CLUSTER_ACCESS_DENIED);

  private final Managed resource;
  private final ClaimSubject subject;
  private final ReconcileContext context;
  private final ResourceWriter writer;

  /** What this reconcile has decided. Until then, status stands. */
  private @Nullable Claimant decided;

  private @Nullable Step step;
  private boolean granted;
  private Optional<Semaphore> exclusion = Optional.empty();

  public Claim(Managed resource, ClaimSubject subject, ReconcileContext context) {
    this.resource = resource;
    this.subject = subject;
    this.context = context;
    this.writer = context.writer();
  }

  /** Holds once this resource is the one that manages the thing. A plan needs no claim. */
  public Step step() {
    return step("Delete one of the two; while the other remains, that removes nothing.");
  }

  public Step step(String cure) {
    step =
        new Step(
            "the claim on " + resource.claimed(),
            () ->
                !context.planning()
                    ? acquire(cure)
                    : context.unreviewed().isPresent() ? foresee(cure) : Finding.FINE);
    return step;
  }

  /** Whether another resource that stays could take this one's place. */
  public boolean hasCompetitor() {
    return claims().hasCompetitor();
  }

  public Claimant self() {
    return decided == null ? subject.self() : subject.self().in(decided.state(), decided.since());
  }

  /**
   * What follows when the resource leaves. Unless the reconcile only plans, it records its part.
   */
  public Succession succession(boolean confirmed, Instant horizon) {
    if (self().cluster().id().isEmpty()) {
      // The kubeconfig may lead to another cluster by now. The removal's steps report a failure.
      var _ = Read.of(this::reached);
    }
    if (!self().state().holds()) {
      // What it is told must not depend on who else manages a cluster that it cannot reach.
      subject.reach();
    }
    while (true) {
      Succession next = claims().succession(confirmed, horizon);
      State needed =
          switch (next) {
            case Succession.Offer _ -> State.OFFERED;
            case Succession.Obstructed _, Succession.Vacant _ -> State.HELD;
            case Succession.Undecided _, Succession.HandedOver _ -> self().state();
          };
      if (context.planning() || needed == self().state()) {
        return next;
      }
      publish(needed);
    }
  }

  /** How messages name another resource. */
  public String name(Claimant other) {
    subject.follow(other);
    return self().mayName(other)
        ? resource.getKind() + " " + other.qualifiedName()
        : "A " + resource.getKind() + " in another namespace";
  }

  /** What to keep in status after a reconcile with these results. */
  public ClaimRecord record(List<Result> results) {
    Claimant self = self();
    boolean proved = decided != null;
    boolean wanted = !resource.leaving() || writer.latest().hasFinalizer(resource.finalizer());
    if (!wanted || !subject.allowed() || !(proved || self.state().holds())) {
      return record(
          self.in(wanted && mayStillProve(results) ? State.UNPROVEN : State.NONE, self.since()),
          Optional.empty());
    }
    boolean lapsed = self.lapsed(context.now()) && !granted;
    return record(
        self,
        self.state().holds() && (lapsed || refused(results))
            ? self.refusedSince().or(() -> Optional.of(Step.nextSecond(context.now())))
            : Optional.empty());
  }

  /** Waits until no reconcile that must not overlap with this one is at work. */
  public void exclude() {
    exclusion = subject.exclusion().map(EXCLUSIONS::get);
    exclusion.ifPresent(
        lock ->
            Waits.yieldingAfter(
                Duration.ofMillis(200),
                () -> {
                  lock.acquireUninterruptibly();
                  return lock;
                }));
  }

  public void close() {
    exclusion.ifPresent(Semaphore::release);
  }

  private Finding acquire(String cure) {
    if (self().cluster().id().isEmpty()) {
      subject.reach();
    }
    if (!self().state().holds()) {
      subject.prove();
    }
    while (true) {
      switch (claims().decide()) {
        case Decision.Request _ -> publish(State.REQUESTED);
        case Decision.Wait(State state, Claimant other) -> {
          enter(state);
          subject.follow(other);
          return Finding.waiting(
              "Settling which resource manages %s.".formatted(resource.claimed()));
        }
        case Decision.Denied(Claimant holder) -> {
          writer.setFinalizer(resource.finalizer(), false);
          if (self().state().holds()) {
            // It has lost the claim, and is told to whom only if it still has access.
            enter(State.NONE);
            subject.prove();
          }
          enter(State.STANDBY);
          throw new Problem(Reason.ALREADY_CLAIMED, denial(holder, cure));
        }
        case Decision.Granted(boolean inherits) -> {
          if (inherits) {
            writer.setFinalizer(resource.finalizer(), true);
          }
          if (self().state() != State.HELD) {
            publish(State.HELD);
          }
          granted = true;
          exclude();
          return Finding.FINE;
        }
      }
    }
  }

  /** Fails where {@link #acquire} would. Manifests that are planned together all stand by. */
  private Finding foresee(String cure) {
    if (self().state().holds() || self().is(Claimant.Trait.FROZEN)) {
      return Finding.FINE;
    }
    subject.reach();
    return switch (claims().decide()) {
      case Decision.Denied(Claimant holder)
          when !(holder.is(Claimant.Trait.LEAVING) && self().canSucceed(holder)) ->
          throw new Problem(Reason.ALREADY_CLAIMED, denial(holder, cure));
      case Decision.Wait(var _, Claimant other) when other.state() == State.STANDBY ->
          throw new Problem(
              Reason.ALREADY_CLAIMED,
              "%s also declares %s. %s".formatted(name(other), resource.claimed(), cure));
      default -> Finding.FINE;
    };
  }

  private String denial(Claimant holder, String cure) {
    return holder.is(Claimant.Trait.LEAVING) && self().lacksCloudOf(holder)
        ? "%s owns the cloud identity of %s, which this one cannot take over with no clusterResourceId. Replace this one with one that has the id, or delete it."
            .formatted(name(holder), resource.claimed())
        : "%s manages %s. %s".formatted(name(holder), resource.claimed(), cure);
  }

  private boolean reached() {
    subject.reach();
    return true;
  }

  private Claims claims() {
    return new Claims(self(), subject.others((Managed) writer.latest()), context.now());
  }

  private void enter(State state) {
    Claimant before = self();
    boolean continues = before.state() != State.NONE && before.state().holds() == state.holds();
    decided =
        before.in(state, continues ? before.since() : context.now().truncatedTo(ChronoUnit.MILLIS));
  }

  /** Lets the others see a state before anything is decided on it. */
  private void publish(State state) {
    enter(state);
    writer.setStatusField(
        "claim", record(self(), self().refusedSince().filter(_ -> state.holds())));
  }

  /**
   * Whether only an outage, or its own suspension, has kept a resource with the finalizer from its
   * proof.
   */
  private boolean mayStillProve(List<Result> results) {
    return resource.hasFinalizer(resource.finalizer())
        && subject.allowed()
        && resource.claim().map(last -> last.state() == State.UNPROVEN).orElse(true)
        && results.stream()
            .noneMatch(
                result ->
                    result instanceof Result.Failed(var _, Problem problem)
                        && problem.reason().needsPerson());
  }

  private boolean refused(List<Result> results) {
    // A missing or malformed Secret counts only where it kept the resource from its cluster.
    List<Step> keptOut =
        results.stream()
            .filter(result -> result instanceof Result.Blocked && result.step().equals(step))
            .map(result -> ((Result.Blocked) result).cause())
            .toList();
    boolean shutOut =
        results.stream()
            .anyMatch(
                result ->
                    result instanceof Result.Failed(Step failed, Problem problem)
                        && switch (problem.reason()) {
                          case SECRET_NOT_FOUND, INVALID_SECRET -> keptOut.contains(failed);
                          default -> REFUSALS.contains(problem.reason());
                        });
    // One object that a policy refuses is no loss of access: the next holder would be refused too.
    return shutOut
        && (!granted
            || (Read.of(this::proved) instanceof Read.Failed(Interruption problem)
                && REFUSALS.contains(problem.reason())));
  }

  private boolean proved() {
    subject.prove();
    return true;
  }

  private static ClaimRecord record(Claimant self, Optional<Instant> refusedSince) {
    return new ClaimRecord(
        self.state(),
        self.state() == State.NONE || self.state() == State.UNPROVEN
            ? null
            : self.since().toString(),
        self.cluster().id().orElse(null),
        self.cluster().uid().orElse(null),
        refusedSince.map(Instant::toString).orElse(null));
  }
}
