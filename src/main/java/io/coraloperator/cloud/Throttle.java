package io.coraloperator.cloud;

import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.apache.commons.lang3.ObjectUtils;

/**
 * A bucket of calls that a cloud has told to wait. Everything that shares the bucket shares this.
 */
public final class Throttle {
  /** Those who found it closed come back this far apart, or they would close it again at once. */
  private static final Duration GAP = Duration.ofMillis(250);

  private static final Duration LONGEST_QUEUE = Duration.ofMinutes(5);

  private final String bucket;
  private final InstantSource clock;

  /** A reconcile has one thread, and gets one turn however many of its steps are turned away. */
  @SuppressWarnings("ThreadLocalUsage") // Each bucket has its own queue.
  private final ThreadLocal<Instant> ownTurn = ThreadLocal.withInitial(() -> Instant.MIN);

  private Instant closedUntil = Instant.MIN;
  private Instant nextTurn = Instant.MIN;

  /** The name reads well in "... is throttling the operator": "Azure subscription 1234". */
  public Throttle(String bucket, InstantSource clock) {
    this.clock = clock;
    this.bucket = bucket;
  }

  /** Call before each request. */
  public synchronized void check() {
    Instant now = clock.instant();
    if (now.isBefore(closedUntil)) {
      if (ownTurn.get().isBefore(closedUntil)) {
        ownTurn.set(
            ObjectUtils.min(
                ObjectUtils.max(closedUntil, nextTurn), closedUntil.plus(LONGEST_QUEUE)));
        nextTurn = ownTurn.get().plus(GAP);
      }
      throw Problem.queued(Reason.CLOUD_THROTTLED, message(), Duration.between(now, ownTurn.get()));
    }
  }

  /** Call on a throttled answer, and throw the result. */
  public synchronized Problem close(Duration retryAfter) {
    closedUntil = ObjectUtils.max(closedUntil, clock.instant().plus(retryAfter));
    return new Problem(Reason.CLOUD_THROTTLED, message(), retryAfter);
  }

  private String message() {
    return bucket + " is throttling the operator, which waits as long as it asks and carries on.";
  }
}
