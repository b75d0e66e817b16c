package io.coraloperator.sandbox;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What a test can do with the operator, whether that is a child process or in this one. */
public interface OperatorUnderTest {
  /** Starts it unless it is running. */
  @CanIgnoreReturnValue
  OperatorUnderTest start();

  /**
   * Ends it, and any helm that it has started, with no chance to finish. Safe in a traffic hook.
   */
  void kill();

  void stop();

  default void restart() {
    kill();
    start();
  }

  boolean isRunning();

  /** All that it has logged, over every start. */
  String log();

  /** The arguments of each helm process that it has started, over every start. */
  List<String> helmRuns();

  /** The same without the pulls, which a requested reconcile repeats. */
  default List<String> helmRunsButPulls() {
    return helmRuns().stream().filter(run -> !run.matches("(pull|repo) .*")).toList();
  }

  /** In Prometheus's text format. */
  String metrics();

  void runFor(Duration time);

  /** Lets the operator work until the probe gives a value. Empty if patience runs out first. */
  <T> Optional<T> runUntil(Supplier<Optional<T>> probe, Duration patience);
}
