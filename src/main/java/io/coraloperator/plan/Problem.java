package io.coraloperator.plan;

import java.time.Duration;

/**
 * Why a step failed. The message names the cause and the cure, and goes to status, so it holds
 * nothing that changes from one try to the next.
 */
public final class Problem extends Interruption {
  private final Reason reason;
  private final Duration retryAfter;

  public Problem(Reason reason, String message) {
    this(reason, message, Duration.ZERO);
  }

  /** A problem that is not worth another try before {@code retryAfter} has passed. */
  public Problem(Reason reason, String message, Duration retryAfter) {
    super(message);
    if (reason == Reason.PROGRESSING) {
      throw new IllegalArgumentException("A wait is a Finding.Waiting, not a Problem: " + message);
    }
    this.reason = reason;
    this.retryAfter = retryAfter;
  }

  @Override
  public Reason reason() {
    return reason;
  }

  public Duration retryAfter() {
    return retryAfter;
  }

  @Override
  public Problem saying(String message) {
    return new Problem(reason, message, retryAfter);
  }
}
