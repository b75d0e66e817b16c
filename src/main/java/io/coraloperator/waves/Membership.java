package io.coraloperator.waves;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Applied;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.Inputs;
import io.coraloperator.api.RolloutRecord.Reverted;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves one member's record on, before and after its steps run. It reads and writes nothing.
 *
 * @param rollout the name of the rollout that it is in
 */
public record Membership(String rollout, Instant now) {
  private static final int MOST_VERSIONS = 5;

  /**
   * What a reconcile has found before it runs any step.
   *
   * @param fields the gated fields of the present spec
   * @param describe puts a set of edits into words
   * @param wave by the cluster's labels; empty while the rollout is missing
   * @param installed asked only if there is a change
   */
  public record Sighting(
      String subject,
      Inputs inputs,
      String fields,
      Function<Digests, String> describe,
      Optional<String> wave,
      BooleanSupplier installed) {}

  /** What may let a change through. */
  public interface Permit {
    boolean admits(String change);

    boolean admitsRevert(String change);

    /** Whether these inputs hold a change that has halted the rollout. */
    boolean halts(Digests inputs);
  }

  /** The present spec may run unless the state that this gives is Waiting. */
  public RolloutRecord begin(Optional<RolloutRecord> before, Sighting seen, Permit permit) {
    var next =
        new Draft(
            before.orElseGet(
                () ->
                    new RolloutRecord(
                        rollout,
                        State.WAITING,
                        seen.inputs(),
                        null,
                        null,
                        Health.BUSY,
                        now.toString(),
                        null,
                        null)));
    boolean edited =
        before.filter(last -> last.inputs().parsed().equals(seen.inputs().parsed())).isEmpty();
    Optional<Change> last = Optional.ofNullable(next.change);

    if (edited && before.isPresent() && next.state != State.INSTALLING) {
      notice(next, before.get(), seen);
    } else if (edited) {
      next.change =
          change(
              seen,
              null,
              next.state == State.WAITING ? last.map(Change::wave) : Optional.empty(),
              false,
              false,
              null);
    }
    next.inputs = seen.inputs();

    Change change = next.change;
    if (change != null
        && (next.state == State.WAITING || (next.state == State.INSTALLING && edited))) {
      next.change =
          change.with(
              Optional.ofNullable(change.wave()).or(seen::wave).orElse(null),
              change.brokenBefore());
      pass(next, change, seen, permit);
    }
    if (next.state != State.WAITING) {
      next.applied = new Applied(seen.inputs().generation(), seen.fields());
    }
    return next.build();
  }

  /**
   * Takes in what the steps came to.
   *
   * @param found empty if the reconcile could not tell
   * @param nothingToDo whether the change that waits would write nothing
   */
  public RolloutRecord end(
      RolloutRecord begun,
      Optional<Health> found,
      boolean nothingToDo,
      String fields,
      Optional<Duration> soak) {
    var next = new Draft(begun);
    found.filter(health -> health != begun.health()).ifPresent(next::become);
    Change change = next.change;
    boolean healthy = found.equals(Optional.of(Health.HEALTHY));

    if (next.state == State.WAITING && change != null) {
      if (nothingToDo) {
        next.applied = new Applied(begun.inputs().generation(), fields);
        next.settleOn(change);
      } else {
        next.change =
            change.with(
                change.wave(),
                !change.overtook()
                    && next.health != Health.HEALTHY
                    && (found.isPresent() || change.brokenBefore()));
      }
    } else if (healthy && (next.state == State.STARTED || next.state == State.INSTALLING)) {
      next.change =
          change == null || next.state == State.INSTALLING
              ? null
              : change.with(change.wave(), false);
      next.state = State.SOAKING;
    }

    if (next.state == State.SOAKING
        && healthy
        && soak.filter(time -> !Instant.parse(next.since).plus(time).isAfter(now)).isPresent()) {
      next.state = State.DONE;
      next.versions =
          Stream.concat(Stream.ofNullable(begun.inputs().version()), next.versions.stream())
              .distinct()
              .limit(MOST_VERSIONS)
              .toList();
    }
    return next.build();
  }

  private void notice(Draft next, RolloutRecord before, Sighting seen) {
    Optional<Change> last = Optional.ofNullable(before.change());
    Digests present = seen.inputs().parsed();
    boolean returns = last.map(Change::from).map(Digests::parse).equals(Optional.of(present));

    if (before.state() == State.WAITING || before.state() == State.STARTED) {
      // The inputs that it last ran healthily are still those that the unfinished change started
      // from.
      Change unfinished = last.orElseThrow();
      boolean overtook =
          unfinished.overtook() || (before.state() == State.STARTED && !unfinished.brokenBefore());
      if (returns) {
        next.revert(
            unfinished.id(),
            unfinished.fromProved() && !overtook && before.state() == State.WAITING);
        return;
      }
      next.change =
          change(
              seen,
              unfinished.from(),
              Optional.ofNullable(unfinished.wave()).filter(_ -> before.state() == State.WAITING),
              unfinished.fromProved(),
              overtook,
              null);
    } else if (returns && before.state() == State.SOAKING) {
      next.revert(last.orElseThrow().id(), false);
      return;
    } else {
      boolean failedInSoak =
          before.state() == State.SOAKING && last.isPresent() && before.health() != Health.HEALTHY;
      next.change =
          change(
              seen,
              before.inputs().parsed().toString(),
              Optional.empty(),
              before.state() == State.DONE,
              failedInSoak,
              returns ? last.orElseThrow().id() : null);
    }
    next.state = State.WAITING;
  }

  private void pass(Draft next, Change change, Sighting seen, Permit permit) {
    if (change.undoes() != null && permit.admitsRevert(change.id())) {
      // What is taken back proves nothing for later waves.
      next.versions = next.versions.stream().skip(1).toList();
      next.revert(change.undoes(), false);
    } else if (permit.admits(change.id())) {
      next.start(next.state == State.INSTALLING ? State.INSTALLING : State.STARTED);
    } else if (next.state == State.INSTALLING || !seen.installed().getAsBoolean()) {
      if (permit.halts(seen.inputs().parsed())) {
        next.state = State.WAITING;
      } else {
        next.start(State.INSTALLING);
      }
    }
  }

  private Change change(
      Sighting seen,
      @Nullable String from,
      Optional<String> wave,
      boolean fromProved,
      boolean overtook,
      @Nullable String undoes) {
    Digests edits = seen.inputs().parsed().since(Digests.parse(requireNonNullElse(from, "")));
    return new Change(
        Text.fingerprint(seen.subject() + edits, 8),
        seen.describe().apply(edits),
        wave.orElse(null),
        now.toString(),
        from,
        fromProved,
        overtook,
        false,
        undoes);
  }

  private final class Draft {
    State state;
    Inputs inputs;
    @Nullable Applied applied;
    @Nullable Change change;
    Health health;
    String since;
    List<String> versions;
    @Nullable Reverted reverted;

    Draft(RolloutRecord from) {
      state = from.state();
      inputs = from.inputs();
      applied = from.applied();
      change = from.change();
      health = from.health();
      since = from.since();
      versions = from.versions();
      reverted = from.reverted();
    }

    void become(Health found) {
      health = found;
      since = now.toString();
    }

    /** Health from before the change proves nothing. */
    void start(State started) {
      state = started;
      become(Health.BUSY);
    }

    /** Going forward again is a new change, so this one keeps nothing to go back to. */
    void revert(String undone, boolean untouched) {
      change = null;
      reverted = new Reverted(undone, now.toString());
      if (untouched) {
        state = State.DONE;
      } else {
        start(State.SOAKING);
      }
    }

    void settleOn(Change empty) {
      state = empty.fromProved() && !empty.overtook() ? State.DONE : State.SOAKING;
      change = null;
      if (state == State.DONE) {
        versions =
            Stream.concat(Stream.ofNullable(inputs.version()), versions.stream())
                .distinct()
                .limit(MOST_VERSIONS)
                .toList();
      }
    }

    RolloutRecord build() {
      return new RolloutRecord(
          rollout,
          state,
          inputs,
          applied,
          change,
          health,
          since,
          versions.isEmpty() ? null : versions,
          reverted);
    }
  }
}
