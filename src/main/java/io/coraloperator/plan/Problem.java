package io.coraloperator.plan;

import java.time.Duration;

/**
 * Why a step failed. The message names the cause and the cure, and goes to status, so it holds
 * nothing that changes from one try to the next.
 */
public final class Problem extends Interruption {
  private final Reason reason;
  private final Duration retryAfter;
  private final boolean queued;

  public Problem(Reason reason, String message) {
    this(reason, message, Duration.ZERO);
  }

  /** A problem that is not worth another try before {@code retryAfter} has passed. */
  public Problem(Reason reason, String message, Duration retryAfter) {
    this(reason, message, retryAfter, false);
  }

  private Problem(Reason reason, String message, Duration retryAfter, boolean queued) {
    super(message);
    if (reason == Reason.PROGRESSING) {
      throw new IllegalArgumentException("A wait is a Finding.Waiting, not a Problem: " + message);
    }
    this.reason = reason;
    this.retryAfter = retryAfter;
    this.queued = queued;
  }

  /** The step was not tried, and has a turn after this wait. That is no cause to back off. */
  public static Problem queued(Reason reason, String message, Duration wait) {
    return new Problem(reason, message, wait, true);
  }

  public boolean isQueued() {
    return queued;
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
    return new Problem(reason, message, retryAfter, queued);
  }
}
