package io.coraloperator.cloud;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.Instant;

/**
 * Hands out turns at a steady rate, after a first burst. Nobody blocks: each is told when to come
 * back.
 */
public final class Pace {
  private final Duration gap;
  private final Duration burst;

  /** A pool that is deleted while it waits never comes back for its turn. */
  private final Cache<String, Instant> turns =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).build();

  private Instant next = Instant.MIN;

  public Pace(int burst, Duration gap) {
    this.gap = gap;
    this.burst = gap.multipliedBy(burst);
  }

  /** Zero once it is this caller's turn, which is then used up. */
  public synchronized Duration untilTurnOf(String caller, Instant now) {
    Instant turn = turns.get(caller, _ -> reserve(now));
    if (turn.isAfter(now)) {
      return Duration.between(now, turn);
    }
    turns.invalidate(caller);
    return Duration.ZERO;
  }

  private Instant reserve(Instant now) {
    Instant earliest = now.minus(burst).plus(gap);
    Instant turn = next.isAfter(earliest) ? next : earliest;
    next = turn.plus(gap);
    return turn;
  }
}
