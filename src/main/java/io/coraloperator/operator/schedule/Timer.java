package io.coraloperator.operator.schedule;

import java.time.Duration;

/** Runs a task later, off the caller's thread. */
public interface Timer {
  void after(Duration delay, Runnable task);
}
