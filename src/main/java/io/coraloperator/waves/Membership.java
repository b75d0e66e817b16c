package io.coraloperator.waves;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.Digests;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Applied;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.api.RolloutRecord.Inputs;
import io.coraloperator.api.RolloutRecord.Left;
import io.coraloperator.api.RolloutRecord.State;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Read;
import io.coraloperator.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Moves one member's record on, before and after its steps run. It reads and writes nothing.
 *
 * @param rollout the name of the rollout that it is in
 */
public record Membership(String rollout, Instant now) {
  private static final int MOST_VERSIONS = 5;
  private static final int MOST_CHANGES = 4;

  /**
   * What a reconcile has found before it runs any step.
   *
   * @param fields the gated fields of the present spec
   * @param describe puts a set of edits into words
   * @param wave by the cluster's labels; empty while the rollout is missing
   * @param installed asked only just before a change starts
   */
  public record Sighting(
      String subject,
      Inputs inputs,
      String fields,
      Function<Digests, String> describe,
      Optional<String> wave,
      Supplier<Read<Boolean>> installed) {}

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

    if (edited && before.isPresent() && next.state != State.INSTALLING) {
      notice(next, before.get(), seen);
    } else if (edited) {
      next.change = change(next, seen, null, Optional.empty(), false, false, List.of());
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
      next.finish();
    }
    return next.build();
  }

  private void notice(Draft next, RolloutRecord before, Sighting seen) {
    Change last = before.change();
    if (last == null) {
      next.change =
          change(
              next,
              seen,
              before.inputs().parsed().toString(),
              Optional.empty(),
              before.state() == State.DONE,
              false,
              List.of());
      next.state = State.WAITING;
      return;
    }

    boolean waiting = before.state() == State.WAITING;
    boolean returns =
        last.from() != null && Digests.parse(last.from()).equals(seen.inputs().parsed());
    boolean troubled =
        before.state() == State.STARTED
            ? !last.brokenBefore()
            : before.state() == State.SOAKING && before.health() != Health.HEALTHY;
    List<String> follows = requireNonNullElse(last.follows(), List.of());
    if (before.state() != State.DONE) {
      next.leave(last.id(), returns || troubled);
      if (returns) {
        next.revert(waiting && last.fromProved() && !last.overtook());
        return;
      }
    }

    if (waiting || before.state() == State.STARTED) {
      // The inputs that it last ran healthily are still those that the unfinished change started
      // from.
      next.change =
          change(
              next,
              seen,
              last.from(),
              before.keptWave().filter(_ -> waiting),
              last.fromProved(),
              last.overtook() || troubled,
              follows);
    } else {
      Stream<String> ran =
          Optional.ofNullable(last.from()).stream()
              .map(from -> last.id() + ":" + Text.fingerprint(from, 12));
      next.change =
          change(
              next,
              seen,
              before.inputs().parsed().toString(),
              Optional.empty(),
              before.state() == State.DONE,
              troubled,
              Stream.concat(ran, follows.stream()).limit(MOST_CHANGES).toList());
    }
    next.state = State.WAITING;
  }

  private void pass(Draft next, Change change, Sighting seen, Permit permit) {
    boolean installing = next.state == State.INSTALLING;
    if (change.undoes() != null && permit.admitsRevert(change.id())) {
      // What is taken back proves nothing for later waves.
      next.versions =
          next.versions.stream()
              .dropWhile(version -> !version.equals(seen.inputs().version()))
              .toList();
      next.leave(change.undoes(), true);
      next.revert(false);
    } else if (permit.admits(change.id())) {
      // One that has gone out of reach since its last check is skipped, and does not fail.
      if (installing
          || !(seen.installed().get() instanceof Read.Failed(Interruption failure)
              && !failure.reason().needsPerson())) {
        next.start(installing ? State.INSTALLING : State.STARTED);
      }
    } else if (installing
        || (change.from() == null
            && seen.installed().get() instanceof Read.Found(Boolean installed)
            && !installed)) {
      if (permit.halts(seen.inputs().parsed())) {
        next.state = State.WAITING;
      } else {
        next.start(State.INSTALLING);
      }
    }
  }

  private Change change(
      Draft next,
      Sighting seen,
      @Nullable String from,
      Optional<String> wave,
      boolean fromProved,
      boolean overtook,
      List<String> follows) {
    Digests present = seen.inputs().parsed();
    Digests edits = present.since(Digests.parse(requireNonNullElse(from, "")));
    // A change that comes again has another name, so that its old approval does not count.
    String id =
        Stream.iterate(
                Text.fingerprint(seen.subject() + edits, 8), name -> Text.fingerprint(name, 8))
            .filter(name -> next.left == null || !next.left.changes().contains(name))
            .findFirst()
            .orElseThrow();
    String undoes =
        follows.stream()
            .filter(earlier -> earlier.endsWith(":" + Text.fingerprint(present.toString(), 12)))
            .map(earlier -> StringUtils.substringBefore(earlier, ':'))
            .findFirst()
            .orElse(null);
    return new Change(
        id,
        seen.describe().apply(edits),
        wave.orElse(null),
        now.toString(),
        from,
        fromProved,
        overtook,
        false,
        undoes,
        follows.isEmpty() ? null : follows);
  }

  private final class Draft {
    State state;
    Inputs inputs;
    @Nullable Applied applied;
    @Nullable Change change;
    Health health;
    String since;
    List<String> versions;
    @Nullable Left left;

    Draft(RolloutRecord from) {
      state = from.state();
      inputs = from.inputs();
      applied = from.applied();
      change = from.change();
      health = from.health();
      since = from.since();
      versions = from.versions();
      left = from.left();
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

    void leave(String unfinished, boolean withdrawn) {
      left =
          new Left(
              Stream.concat(
                      Stream.of(unfinished),
                      left == null ? Stream.empty() : left.changes().stream())
                  .distinct()
                  .limit(MOST_CHANGES)
                  .toList(),
              now.toString(),
              withdrawn);
    }

    /** Going forward again is a new change, so this one keeps nothing to go back to. */
    void revert(boolean untouched) {
      change = null;
      if (untouched) {
        state = State.DONE;
      } else {
        start(State.SOAKING);
      }
    }

    void settleOn(Change empty) {
      change = null;
      state = State.SOAKING;
      if (empty.fromProved() && !empty.overtook()) {
        finish();
      }
    }

    void finish() {
      state = State.DONE;
      versions =
          Stream.concat(Stream.ofNullable(inputs.version()), versions.stream())
              .distinct()
              .limit(MOST_VERSIONS)
              .toList();
      left = change == null ? left : null;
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
          left);
    }
  }
}
