package io.coraloperator.claims;

import io.coraloperator.api.ClaimRecord.State;
import io.coraloperator.claims.Claimant.Trait;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Decides which one of the resources that declare a thing manages it, and what becomes of the thing
 * when that one leaves.
 *
 * <p>Each resource writes only its own state, and looks at the others again after each write. It
 * passes through Requested on its way to Held, so of two that ask at once, in one operator or in
 * two, at least one sees the other. Only a holder that regains access just as its claim lapses can
 * overlap with its successor, for one reconcile.
 */
public final class Claims {
  private static final Comparator<Claimant> SENIORITY =
      Comparator.comparing((Claimant claimant) -> !claimant.is(Trait.FINALIZER))
          .thenComparing(Claimant::created)
          .thenComparing(Claimant::qualifiedName);
  private static final Comparator<Claimant> FIRST_TO_HOLD =
      Comparator.comparing(Claimant::since)
          .thenComparing(Claimant::created)
          .thenComparing(Claimant::qualifiedName);

  /** What a resource that can do the job should do next. */
  public sealed interface Decision {
    /** Manage the thing. One that {@code inherits} takes on the duty to clean up at once. */
    record Granted(boolean inherits) implements Decision {}

    /** Record the request, and decide again. */
    record Request() implements Decision {}

    /** Take this state, and wait for the other to move. */
    record Wait(State state, Claimant other) implements Decision {}

    /** Stand by. */
    record Denied(Claimant holder) implements Decision {}
  }

  /** What becomes of the thing when a resource that has the duty to clean up leaves. */
  public sealed interface Succession {
    /** Another manages it now, so nothing is removed. */
    record HandedOver(Claimant holder) implements Succession {}

    /** Offer the claim. The successor takes it by itself, which shows that it still can. */
    record Offer(Claimant successor) implements Succession {}

    /** Wait for the first reconcile of one that may be a successor. */
    record Undecided(Claimant newcomer) implements Succession {}

    /** It looks meant as a successor but cannot take over, so a person has to choose. */
    record Obstructed(Claimant successor) implements Succession {}

    /** Nobody carries on. */
    record Vacant() implements Succession {}
  }

  private final Claimant self;
  private final List<Claimant> others;
  private final List<Claimant> competitors;
  private final Instant now;

  /** {@code others} declare the same thing as {@code self}, on any cluster. */
  public Claims(Claimant self, List<Claimant> others, Instant now) {
    this.self = self;
    this.others = others.stream().sorted(SENIORITY).toList();
    this.competitors = this.others.stream().filter(self::sharesClusterWith).toList();
    this.now = now;
  }

  public Decision decide() {
    Optional<Claimant> holder =
        competitors.stream().filter(it -> blocks(it, self)).min(FIRST_TO_HOLD);
    if (holder.isPresent()) {
      return new Decision.Denied(holder.get());
    }
    if (self.holds()) {
      return first(competitors, it -> self.lapsed(now) && isSuccessor(it))
          .<Decision>map(successor -> new Decision.Wait(State.HELD, successor))
          .orElse(new Decision.Granted(false));
    }
    Optional<Claimant> ahead =
        first(others, it -> !self.is(Trait.FINALIZER) && mayHaveLostItsRecord(it, self.since()))
            .or(() -> first(competitors, it -> goesFirst(it) || mayBeTheHolder(it)));
    if (ahead.isPresent()) {
      return new Decision.Wait(State.STANDBY, ahead.get());
    }
    if (self.state() != State.REQUESTED) {
      return new Decision.Request();
    }
    // A junior may not have seen this request, and be about to hold.
    return first(competitors, it -> it.state() == State.REQUESTED)
        .<Decision>map(junior -> new Decision.Wait(State.REQUESTED, junior))
        .orElse(
            new Decision.Granted(
                competitors.stream().anyMatch(it -> it.holds() && it.is(Trait.FINALIZER))));
  }

  /**
   * Decides for a resource that is leaving.
   *
   * @param confirmed whether a person has chosen the removal
   * @param horizon resources of other namespaces that are made after this are not waited for
   */
  public Succession succession(boolean confirmed, Instant horizon) {
    return first(competitors, this::hasTakenOver)
        .<Succession>map(Succession.HandedOver::new)
        .or(() -> first(competitors, this::isSuccessor).map(Succession.Offer::new))
        .or(
            () ->
                first(
                        others,
                        it ->
                            isNewcomer(it, confirmed, horizon)
                                || (!self.holds() && mayHaveLostItsRecord(it, horizon)))
                    .map(Succession.Undecided::new))
        .or(() -> first(others, it -> !confirmed && obstructs(it)).map(Succession.Obstructed::new))
        .orElse(new Succession.Vacant());
  }

  /**
   * Whether another resource that stays could manage the thing, now or after its first reconcile.
   */
  public boolean hasCompetitor() {
    return competitors.stream()
        .anyMatch(
            it -> it.canSucceed(self) && (it.able() || (it.is(Trait.UNSEEN) && meantFor(it))));
  }

  private boolean blocks(Claimant holder, Claimant claimant) {
    if (!holder.holds()) {
      return false;
    }
    boolean givesWay = holder.state() == State.OFFERED || holder.lapsed(now);
    if (claimant.holds() && !claimant.lapsed(now)) {
      // One that took its offer back too late will make it again.
      boolean willOffer =
          holder.is(Trait.LEAVING) && claimant.able() && claimant.canSucceed(holder);
      return !givesWay && !willOffer && FIRST_TO_HOLD.compare(holder, claimant) < 0;
    }
    return !(givesWay && claimant.canSucceed(holder));
  }

  private boolean goesFirst(Claimant competitor) {
    boolean ready =
        competitor.state() == State.STANDBY
            && competitor.able()
            && competitors.stream().noneMatch(holder -> blocks(holder, competitor));
    return (ready || competitor.state() == State.REQUESTED)
        && SENIORITY.compare(competitor, self) < 0;
  }

  /**
   * It is waited for through any outage, so a stranger must be trying, with an id that its account
   * allows.
   */
  private boolean mayBeTheHolder(Claimant competitor) {
    return competitor.is(Trait.UNPROVEN)
        && !self.is(Trait.FINALIZER)
        && (competitor.neighbours(self)
            || (competitor.cluster().id().isPresent() && !competitor.is(Trait.FROZEN)));
  }

  private boolean mayHaveLostItsRecord(Claimant other, Instant horizon) {
    return other.is(Trait.UNSEEN)
        && other.is(Trait.FINALIZER)
        && other.cluster().mayMatch(self.cluster())
        && (other.neighbours(self) || !other.created().isAfter(horizon));
  }

  private boolean hasTakenOver(Claimant competitor) {
    if (!competitor.holds() || competitor.lapsed(now)) {
      return false;
    }
    if (!self.holds() || self.lapsed(now)) {
      return true;
    }
    return self.state() == State.OFFERED
        ? competitor.state() == State.HELD || FIRST_TO_HOLD.compare(self, competitor) < 0
        : blocks(competitor, self);
  }

  private boolean isSuccessor(Claimant competitor) {
    return competitor.able()
        && !competitor.is(Trait.SILENT)
        && !competitor.lapsed(now)
        && competitor.canSucceed(self);
  }

  private boolean isNewcomer(Claimant other, boolean confirmed, Instant horizon) {
    return other.is(Trait.UNSEEN)
        && meantFor(other)
        && (other.canSucceed(self) || !confirmed)
        && (other.neighbours(self) || !other.created().isAfter(horizon));
  }

  private boolean obstructs(Claimant other) {
    return meantFor(other)
        && (other.neighbours(self) || (other.able() && competitors.contains(other)));
  }

  /** One that has never reached its cluster may be this one's under a new name, if it is newer. */
  private boolean meantFor(Claimant other) {
    boolean unplaced =
        other.cluster().uid().isEmpty()
            && other.cluster().mayMatch(self.cluster())
            && !other.created().isBefore(self.created());
    return !other.is(Trait.LEAVING)
        && other.variant().equals(self.variant())
        && (unplaced || self.sharesClusterWith(other));
  }

  private static Optional<Claimant> first(List<Claimant> claimants, Predicate<Claimant> test) {
    return claimants.stream().filter(test).findFirst();
  }
}
