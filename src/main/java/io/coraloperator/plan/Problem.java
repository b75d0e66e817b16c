package io.coraloperator.plan;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Why a step cannot be done now. The message names the cause and the cure, and goes to status, so
 * it holds nothing that changes from one try to the next.
 */
public final class Problem extends RuntimeException {
  private final Reason reason;
  private final Duration retryAfter;
  private transient @Nullable BooleanSupplier eased;

  public Problem(Reason reason, String message) {
    this(reason, message, Duration.ZERO);
  }

  /** A problem that is not worth another try before {@code retryAfter} has passed. */
  public Problem(Reason reason, String message, Duration retryAfter) {
    super(message, null, false, false);
    this.reason = reason;
    this.retryAfter = retryAfter;
  }

  /** The same, tried again as soon as this says so. It is polled often, so it must be cheap. */
  public Problem until(BooleanSupplier mayHavePassed) {
    var polled = new Problem(reason, getMessage(), retryAfter);
    polled.eased = mayHavePassed;
    return polled;
  }

  public @Nullable BooleanSupplier eased() {
    return eased;
  }

  public Reason reason() {
    return reason;
  }

  public Duration retryAfter() {
    return retryAfter;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
