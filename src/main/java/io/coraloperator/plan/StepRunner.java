package io.coraloperator.plan;

import static java.util.Objects.requireNonNull;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs a list of steps, for Plan and Apply alike. A failure holds up only the steps that need it.
 */
public final class StepRunner {
  private static final Logger LOG = Logger.getLogger(StepRunner.class);
  private static final Duration SLOW_LOOK = Duration.ofSeconds(3);

  /** Longer, because the queue for helm is what keeps a large fleet from all starting at once. */
  private static final Duration SLOW_WRITE = Duration.ofSeconds(20);

  private static final int MOST_FIELDS = 50;
  private static final int LONGEST_VALUE = 2000;

  /** What the runner does to the resource itself. */
  public interface Owner {
    /** For steps that write nothing. */
    Owner NONE =
        new Owner() {
          @Override
          public void takeOwnership() {}

          @Override
          public void changed(Change.Action action, PlannedChange change) {}
        };

    /** Called before each write and adoption. */
    void takeOwnership();

    void changed(Change.Action action, PlannedChange change);
  }

  private final boolean planning;
  private final Redactor redactor;
  private final Owner owner;
  private final List<Result> results = new ArrayList<>();
  private Optional<Finding.Waiting> hold = Optional.empty();
  private boolean brief;
  private boolean unreviewed;
  private UndoneWrites undone = new UndoneWrites(InstantSource.fixed(Instant.EPOCH));

  /** For each step that has run, the step that holds up whatever needs it. */
  private final Map<Step, Optional<Step>> obstacles = new HashMap<>();

  public StepRunner(boolean planning, Redactor redactor, Owner owner) {
    this.planning = planning;
    this.redactor = redactor;
    this.owner = owner;
  }

  /** What the steps would come to. Nothing is written. */
  public static List<Result> rehearse(List<Step> steps, Redactor redactor) {
    return new StepRunner(true, redactor, Owner.NONE).run(steps);
  }

  /**
   * Makes only the changes that cannot be part of a gated edit. Any other ends its step with this
   * wait.
   */
  public StepRunner holding(Finding.Waiting wait) {
    hold = Optional.of(wait);
    return this;
  }

  /** Plans without what follows from each change, which can take a process to work out. */
  public StepRunner briefly() {
    brief = true;
    return this;
  }

  /** For a plan that the author of unreviewed manifests will read. */
  public StepRunner forUnreviewed() {
    unreviewed = true;
    return this;
  }

  /** Leaves out the writes that another manager keeps undoing. */
  public List<Result> run(List<Step> steps, UndoneWrites history) {
    undone = history;
    return run(steps);
  }

  public List<Result> run(List<Step> steps) {
    steps.forEach(this::run);
    return List.copyOf(results);
  }

  private void run(Step step) {
    Optional<Step> cause = firstObstacle(step.needed);
    Result result = cause.isPresent() ? new Result.Blocked(step, cause.get()) : attempt(step);
    results.add(result);
    obstacles.putIfAbsent(step, holdsUp(result));
  }

  private Optional<Step> firstObstacle(List<Step> steps) {
    return steps.stream()
        .flatMap(
            step ->
                requireNonNull(obstacles.get(step), () -> step.name + " has not run yet").stream())
        .findFirst();
  }

  private Optional<Step> holdsUp(Result needed) {
    return switch (needed) {
      case Result.Done _, Result.Planned _ -> Optional.empty();
      case Result.Waiting waiting ->
          planning && !waiting.interrupted() ? Optional.empty() : Optional.of(waiting.step());
      case Result.Failed failed -> Optional.of(failed.step());
      case Result.Blocked blocked -> Optional.of(blocked.cause());
    };
  }

  private Result attempt(Step step) {
    try {
      Finding finding = Waits.yieldingAfter(SLOW_LOOK, step.observer);
      if (step.owning && !planning) {
        owner.takeOwnership();
      }
      return act(step, finding);
    } catch (Problem problem) {
      return new Result.Failed(step, problem);
    } catch (StillWaiting still) {
      return new Result.Waiting(step, still.waiting(), true);
    } catch (StaleView stale) {
      throw stale;
    } catch (RuntimeException unexpected) {
      // The trace is logged as text so that secrets can be taken out of it.
      var trace = new StringWriter();
      unexpected.printStackTrace(new PrintWriter(trace));
      LOG.error(redactor.clean(trace.toString()));
      return new Result.Failed(
          step,
          new Problem(
              Reason.INTERNAL_ERROR,
              "Unexpected %s while working on %s. The operator's log has the details; it keeps trying."
                  .formatted(unexpected.getClass().getSimpleName(), step.name)));
    }
  }

  private Result act(Step step, Finding finding) {
    return switch (finding) {
      case Finding.Fine fine -> new Result.Done(step, fine.note());
      case Finding.Waiting waiting -> new Result.Waiting(step, waiting);
      case Finding.Branch(List<Step> following) -> {
        for (Step next : following) {
          next.condition = next.condition == null ? step.condition : next.condition;
          run(next);
        }
        obstacles.put(step, firstObstacle(following));
        yield new Result.Done(step, "");
      }
      case Finding.Needed needed when planning -> plan(step, needed);
      case Finding.Needed needed
          when hold.isPresent() && needed.changes().stream().anyMatch(Change::mayBeGated) ->
          new Result.Waiting(step, hold.get());
      case Finding.Needed needed -> apply(step, needed);
    };
  }

  private Result plan(Step step, Finding.Needed needed) {
    if (visible(needed).findAny().isEmpty()) {
      return act(step, needed.afterwards());
    }
    return new Result.Planned(
        step,
        Stream.concat(visible(needed), brief ? Stream.empty() : visible(needed.later().get()))
            .map(this::shown)
            .toList());
  }

  private static Stream<Change> visible(Finding.Needed needed) {
    return needed.changes().stream().filter(change -> change.action() != Change.Action.RECORD);
  }

  private Result apply(Step step, Finding.Needed needed) {
    boolean wrote = needed.changes().isEmpty();
    Optional<Problem> missing = Optional.empty();
    for (Change change : needed.changes()) {
      UndoneWrites.Ruling ruling = undone.judge(change);
      ruling.allowed().ifPresent(allowed -> write(step, allowed));
      wrote |= ruling.allowed().isPresent();
      if (change.action() == Change.Action.UPDATE || change.drift().isPresent()) {
        // What builds on the object goes on, with the field as the other manager has it.
        ruling.left().ifPresent(problem -> results.add(new Result.Failed(step, problem)));
      } else if (ruling.left().isPresent()) {
        missing = ruling.left();
      }
    }
    return missing.isPresent()
        ? new Result.Failed(step, missing.get())
        : act(step, wrote ? needed.afterwards() : Finding.FINE);
  }

  private void write(Step step, Change change) {
    owner.takeOwnership();
    Waits.yieldingAfter(
        SLOW_WRITE,
        () -> {
          change.write().run();
          return change;
        });
    undone.made(step, change);
    if (change.action() != Change.Action.RECORD) {
      owner.changed(change.action(), shown(change));
    }
  }

  private PlannedChange shown(Change change) {
    List<FieldChange> fields =
        change.fields().stream()
            .limit(MOST_FIELDS)
            .map(field -> shown(change, field))
            .collect(Collectors.toCollection(ArrayList::new));
    if (change.fields().size() > MOST_FIELDS) {
      fields.add(
          new FieldChange("and " + (change.fields().size() - MOST_FIELDS) + " more", null, null));
    }
    return new PlannedChange(
        change.object(),
        change.action().planned,
        fields.isEmpty() ? null : fields,
        change.partOf().orElse(null));
  }

  private FieldChange shown(Change change, FieldChange field) {
    if (!unreviewed) {
      return new FieldChange(field.path(), shown(field.from()), shown(field.to()));
    }
    if (change.drift().isPresent()) {
      // The object was rendered with the real values.
      return new FieldChange(
          field.path(),
          field.from() == null ? null : FieldChange.HIDDEN,
          field.to() == null ? null : FieldChange.HIDDEN);
    }
    // The author chose this text, and would see which of many guesses the redactor takes out.
    return new FieldChange(
        field.path(), change.partOf().isPresent() ? field.from() : shown(field.from()), field.to());
  }

  private @Nullable String shown(@Nullable String value) {
    return value == null ? null : StringUtils.abbreviate(redactor.clean(value), LONGEST_VALUE);
  }
}
