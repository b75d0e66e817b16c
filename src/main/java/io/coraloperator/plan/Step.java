package io.coraloperator.plan;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thing that should exist, or should be gone. Steps live for one reconcile and run in list
 * order.
 *
 * <p>Observing never writes. In Apply, a step is observed once the steps it needs are done. In Plan
 * it is observed unless one of them was interrupted, so what it builds on may not exist yet: it
 * then lists its own change all the same, with {@link FieldChange#KNOWN_LATER} for what it cannot
 * know.
 */
public final class Step {
  public final String name;
  final Supplier<Finding> observer;
  final List<Step> needed = new ArrayList<>();
  public @Nullable String condition;
  public boolean leftToOthers;
  boolean owning;

  /** The name reads well in "Waiting for ..." and "Left to do: ...": "the IAM role". */
  public Step(String name, Supplier<Finding> observer) {
    this.name = name;
    this.observer = observer;
  }

  /**
   * Stands for an object that somebody else controls for now, so that it is fine without being as
   * declared.
   */
  public static Step leftToOthers(String name, String note) {
    var step = new Step(name, () -> Finding.fine(note));
    step.leftToOthers = true;
    return step;
  }

  /** A step that is fine unless {@code check} throws a {@link Problem}. */
  public static Step check(String name, Runnable check) {
    return new Step(
        name,
        () -> {
          check.run();
          return Finding.FINE;
        });
  }

  /**
   * A step that reads, and then adds the steps that follow from what it found. It is done only once
   * they all are, so a failed read never passes for an empty list.
   */
  public static Step branch(String name, Consumer<Steps> decide) {
    return new Step(
        name,
        () -> {
          var following = new Steps();
          decide.accept(following);
          return new Finding.Branch(following.list());
        });
  }

  /** A step that waits for a time. */
  public static Step waitUntil(
      String name, InstantSource clock, Supplier<Instant> time, String message) {
    return new Step(
        name,
        () -> {
          Duration left = Duration.between(clock.instant(), time.get());
          return left.isPositive() ? Finding.waiting(message).after(left) : Finding.FINE;
        });
  }

  /** The start of a wait, as status keeps it: rounded up, so that the wait is not cut short. */
  public static Instant nextSecond(Instant now) {
    return now.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
  }

  @CanIgnoreReturnValue
  public Step needs(Step... earlier) {
    return needs(List.of(earlier));
  }

  @CanIgnoreReturnValue
  public Step needs(List<Step> earlier) {
    needed.addAll(earlier);
    return this;
  }

  /** Counts this step towards a detailed condition, such as IdentityReady. */
  @CanIgnoreReturnValue
  public Step reports(String conditionType) {
    condition = conditionType;
    return this;
  }

  /** Adopts the object: the finalizer goes on even when there is nothing to write. */
  @CanIgnoreReturnValue
  public Step owning() {
    owning = true;
    return this;
  }
}
