package io.coraloperator.cloud;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.Instant;

/**
 * Spaces callers out at a steady rate, after a first burst. Nobody blocks: each keeps its place in
 * the queue and is told when to come back.
 */
public final class Pace {
  private final TokenBucket bucket;

  /** A pool that is deleted while it waits never comes back for its turn. */
  private final Cache<String, Instant> turns =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).build();

  /** The bucket's clock: the time that the latest caller gave. */
  private Instant latest = Instant.EPOCH;

  public Pace(int burst, Duration gap) {
    bucket = new TokenBucket(burst, gap, () -> latest);
  }

  /** Zero once it is this caller's turn, which is then used up. */
  public synchronized Duration untilTurnOf(String caller, Instant now) {
    latest = now;
    Instant turn = turns.get(caller, _ -> now.plus(bucket.reserve()));
    if (turn.isAfter(now)) {
      return Duration.between(now, turn);
    }
    turns.invalidate(caller);
    return Duration.ZERO;
  }
}
