package io.coraloperator.plan;

import static java.util.Objects.requireNonNull;

/**
 * Ends a step from deep inside a read or write. It says nothing about whether the step's object
 * exists, and holds up the steps that need that object, in Plan mode too.
 */
public abstract sealed class Interruption extends RuntimeException permits Problem, StillWaiting {
  Interruption(String message) {
    super(message, null, false, false);
  }

  public abstract Reason reason();

  /** The same in other words. */
  public abstract Interruption saying(String message);

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
