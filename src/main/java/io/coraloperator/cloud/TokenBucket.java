package io.coraloperator.cloud;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A rate limit: a burst of turns at once, and then one after each gap. It never blocks. */
public final class TokenBucket {
  private final Bucket tokens;

  public TokenBucket(int burst, Duration gap, InstantSource clock) {
    tokens =
        Bucket.builder()
            .addLimit(limit -> limit.capacity(burst).refillGreedy(1, gap))
            .withCustomTimePrecision(new Meter(clock))
            .build();
  }

  /** Takes the next turn, however far off, and gives the time until it. */
  public Duration reserve() {
    return Duration.ofNanos(tokens.consumeIgnoringRateLimits(1));
  }

  /** What {@link #reserve} would give, without taking the turn. */
  public Duration untilNextTurn() {
    return Duration.ofNanos(tokens.estimateAbilityToConsume(1).getNanosToWaitForRefill());
  }

  private record Meter(InstantSource clock) implements TimeMeter {
    @Override
    public long currentTimeNanos() {
      return Duration.between(Instant.EPOCH, clock.instant()).toNanos();
    }

    @Override
    public boolean isWallClockBased() {
      return true;
    }
  }
}
