package io.coraloperator.cloud.azure;

import io.coraloperator.cloud.Throttle;
import io.coraloperator.cloud.TokenBucket;
import io.coraloperator.plan.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One account's view of Azure's rate limits: who has been told to wait, and the pace afterwards.
 */
final class RateLimits {
  /** Azure may leave out Retry-After. Its buckets refill within this time. */
  private static final Duration DEFAULT_WAIT = Duration.ofSeconds(5);

  private static final Duration PACED_FOR = Duration.ofMinutes(10);
  private static final Duration LONGEST_QUEUE = Duration.ofMinutes(2);

  private final String tenant;
  private final InstantSource clock;
  private final Map<String, Throttle> throttles = new ConcurrentHashMap<>();
  private final Map<String, Instant> pacedUntil = new ConcurrentHashMap<>();
  private final Map<String, TokenBucket> buckets = new HashMap<>();

  /** A published rate of a subscription that is tighter than Resource Manager's own. */
  private record Rate(String calls, Duration apart) {
    static Optional<Rate> of(String action) {
      if (action.startsWith("Microsoft.ManagedIdentity/")) {
        return Optional.of(
            !action.endsWith("/read")
                ? new Rate("identity writes", Duration.ofMillis(500))
                : action.contains("federated")
                    ? new Rate("identity lists", Duration.ofMillis(200))
                    : new Rate("identity reads", Duration.ofMillis(100)));
      }
      boolean unlisted = action.endsWith("/agentPools/read") || action.endsWith("/action");
      return unlisted
          ? Optional.of(new Rate("AKS calls", Duration.ofSeconds(1)))
          : Optional.empty();
    }
  }

  RateLimits(String tenant, InstantSource clock) {
    this.clock = clock;
    this.tenant = tenant;
  }

  /** Fails while the call's buckets are closed. */
  void check(String action, String scope) {
    throttle(owner(scope)).check();
    throttle(kindOfCall(action, scope)).check();
  }

  /**
   * How long to wait for a turn. Calls are paced only in a subscription that has throttled lately.
   */
  synchronized Duration reserve(String action, String scope) {
    Rate rate = Rate.of(action).orElse(null);
    if (rate == null
        || clock.instant().isAfter(pacedUntil.getOrDefault(owner(scope), Instant.MIN))) {
      return Duration.ZERO;
    }
    TokenBucket bucket =
        buckets.computeIfAbsent(
            rate.calls() + " in " + owner(scope), _ -> new TokenBucket(1, rate.apart(), clock));
    Duration wait = bucket.untilNextTurn();
    if (wait.compareTo(LONGEST_QUEUE) > 0) {
      throw new Throttle(owner(scope), clock).close(wait);
    }
    return bucket.reserve();
  }

  /** Closes no more than the bucket that the 429 is about, and gives the problem to report. */
  Problem throttled(Refusal refusal, String action, String scope) {
    pacedUntil.put(owner(scope), clock.instant().plus(PACED_FOR));
    Duration wait = refusal.retryAfter().orElse(DEFAULT_WAIT);
    if (refusal.code().equals("Throttled")) {
      return throttle(kindOfCall(action, scope)).close(wait);
    }
    // Each identity has a limit of its own, of a few seconds, which says nothing of the others.
    boolean oneIdentity =
        action.startsWith("Microsoft.ManagedIdentity/")
            && !refusal.code().startsWith("Subscription")
            && wait.compareTo(DEFAULT_WAIT) < 0;
    return (oneIdentity ? new Throttle(owner(scope), clock) : throttle(owner(scope))).close(wait);
  }

  private Throttle throttle(String bucket) {
    return throttles.computeIfAbsent(bucket, name -> new Throttle(name, clock));
  }

  private String kindOfCall(String action, String scope) {
    return owner(scope) + ", for " + action + ",";
  }

  private String owner(String scope) {
    return Scopes.subscriptionOf(scope)
        .map(subscription -> "Azure subscription " + subscription)
        .orElse("Azure tenant " + tenant);
  }
}
