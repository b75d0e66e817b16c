package io.coraloperator.waves;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One resource in a rollout, as its status and its cluster show it.
 *
 * @param name as messages name it, such as "CoralCluster prod"
 * @param paused whether it is suspended, only plans, or has no shard
 * @param current whether its record is of its present spec and sources
 * @param cause the reason and message of its Ready condition
 */
public record Member(
    String uid,
    String name,
    String cluster,
    String subject,
    String wave,
    boolean paused,
    boolean current,
    Optional<RolloutRecord> record,
    String cause) {
  /**
   * How long a member may be out of reach or retrying after it has started, and how long a broken
   * one is waited for.
   */
  static final Duration PATIENCE = Duration.ofMinutes(30);

  /** What a member means for those that come after it. */
  public enum Standing {
    UNSEEN,
    WAITING,
    RUNNING,
    SOAKING,
    DONE,
    FAILED,
    SKIPPED;

    boolean isUnfinished() {
      return this != DONE && this != FAILED && this != SKIPPED;
    }
  }

  public Optional<Change> change() {
    return record.map(RolloutRecord::change);
  }

  public Standing standing(Instant now) {
    RolloutRecord known = record.orElse(null);
    if (known != null && hasFailed(known, now)) {
      return Standing.FAILED;
    }
    if (paused) {
      return Standing.SKIPPED;
    }
    if (known == null || !current) {
      return Standing.UNSEEN;
    }

    Health health = known.health();
    if (health == Health.CONTESTED) {
      return Standing.SKIPPED;
    }
    return switch (known.state()) {
      case WAITING ->
          health == Health.UNREACHABLE || !isOnTrial() ? Standing.SKIPPED : Standing.WAITING;
      case DONE -> health == Health.HEALTHY ? Standing.DONE : Standing.SKIPPED;
      case STARTED, SOAKING, INSTALLING -> {
        if (!isOnTrial()
            && health != Health.HEALTHY
            && (health != Health.BUSY || isOverdue(known, now))) {
          yield Standing.SKIPPED;
        }
        yield known.state() == State.SOAKING ? Standing.SOAKING : Standing.RUNNING;
      }
    };
  }

  /**
   * Whether it has a change that it could start now. A broken member may, since the change may be
   * its cure.
   */
  boolean isReadyToStart() {
    return current && mayStillStart();
  }

  boolean mayStillStart() {
    return !paused && is(State.WAITING) && record.orElseThrow().health() != Health.UNREACHABLE;
  }

  /** Whether a change is under way on it, so that it counts towards maxConcurrent. */
  boolean isChanging(Instant now) {
    Standing standing = standing(now);
    return standing.isUnfinished()
        && (is(State.STARTED)
            || (is(State.WAITING)
                && change().orElseThrow().overtook()
                && record.orElseThrow().health() == Health.BUSY));
  }

  /** When its standing changes by the clock alone. */
  Optional<Instant> deadline() {
    return record
        .filter(
            known ->
                known.state() != State.DONE
                    && known.state() != State.WAITING
                    && known.health() != Health.HEALTHY)
        .map(known -> Instant.parse(known.since()).plus(PATIENCE));
  }

  /** When its gated inputs last changed, as far as its record shows. */
  Instant editedAt() {
    return change()
        .filter(_ -> !is(State.INSTALLING))
        .map(Change::seenAt)
        .or(() -> left().map(RolloutRecord.Left::at))
        .map(Instant::parse)
        .orElse(Instant.EPOCH);
  }

  Optional<RolloutRecord.Left> left() {
    return record.map(RolloutRecord::left);
  }

  /**
   * A paused member cannot see a revert or a fix, so its failure counts only while another still
   * declares the same.
   */
  Member forgiven(List<Member> ofSubject, Instant now) {
    if (!paused || standing(now) != Standing.FAILED) {
      return this;
    }
    Digests blamed = record.orElseThrow().edits().blamed();
    boolean declared =
        ofSubject.stream()
            .anyMatch(
                other ->
                    !other.paused
                        && other
                            .record
                            .filter(known -> known.inputs().parsed().includes(blamed))
                            .isPresent());
    return declared
        ? this
        : new Member(uid, name, cluster, subject, wave, true, current, Optional.empty(), cause);
  }

  boolean is(State state) {
    return record.filter(known -> known.state() == state).isPresent();
  }

  Optional<Admission> admission() {
    return change().map(change -> Admission.of(uid, change.id()));
  }

  /** Whether its health from here on says something of its change. */
  private boolean isOnTrial() {
    return !is(State.INSTALLING) && change().filter(change -> !change.brokenBefore()).isPresent();
  }

  private boolean hasFailed(RolloutRecord known, Instant now) {
    return isOnTrial()
        && (is(State.STARTED) || is(State.SOAKING))
        && switch (known.health()) {
          case UNHEALTHY -> true;
          case BUSY -> is(State.SOAKING);
          case UNREACHABLE, RETRYING -> isOverdue(known, now);
          case HEALTHY, CONTESTED -> false;
        };
  }

  private static boolean isOverdue(RolloutRecord known, Instant now) {
    return !Instant.parse(known.since()).plus(PATIENCE).isAfter(now);
  }
}
