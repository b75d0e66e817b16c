package io.coraloperator.cloud;

import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A bucket of calls that a cloud has told to wait. Everything that shares the bucket shares this.
 */
public final class Throttle {
  private final String bucket;
  private final InstantSource clock;
  private final AtomicReference<Instant> closedUntil = new AtomicReference<>(Instant.MIN);

  /** The name reads well in "... is throttling the operator": "Azure subscription 1234". */
  public Throttle(String bucket, InstantSource clock) {
    this.clock = clock;
    this.bucket = bucket;
  }

  /** Call before each request. */
  public void check() {
    Instant now = clock.instant();
    Instant until = closedUntil.get();
    if (now.isBefore(until)) {
      throw problem(Duration.between(now, until));
    }
  }

  /** Call on a throttled answer, and throw the result. */
  public Problem close(Duration retryAfter) {
    closedUntil.accumulateAndGet(clock.instant().plus(retryAfter), (a, b) -> a.isAfter(b) ? a : b);
    return problem(retryAfter);
  }

  private Problem problem(Duration wait) {
    return new Problem(
        Reason.CLOUD_THROTTLED,
        bucket + " is throttling the operator, which waits as long as it asks and carries on.",
        wait);
  }
}
