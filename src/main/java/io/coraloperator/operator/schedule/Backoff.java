package io.coraloperator.operator.schedule;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** When one resource's next reconcile is due. The operator's only layer of retries. */
public final class Backoff {
  private static final Duration FIRST = Duration.ofSeconds(1);

  /** A wait that is being polled needs a full reconcile only as a safety net. */
  private static final Duration WHILE_POLLING = Duration.ofSeconds(15);

  private final Set<String> stepsStuckOn = new HashSet<>();
  private int doublings;
  private int stale;

  /** Usually a watch is a moment behind, but it can be reconnecting for much longer. */
  public Duration afterStaleView() {
    return Duration.ofMillis(10L << Math.min(stale++, 11));
  }

  /** A reconcile has run to its end. */
  public void settle() {
    stale = 0;
  }

  public void reset() {
    stepsStuckOn.clear();
    doublings = 0;
  }

  public Duration next(List<Result> results, Duration interval) {
    settle();
    List<String> stuckOn =
        results.stream()
            .filter(result -> result instanceof Result.Failed || result instanceof Result.Waiting)
            .map(result -> result.step().name)
            .toList();
    if (stuckOn.isEmpty()) {
      reset();
    }
    // Getting stuck somewhere new is progress.
    if (stepsStuckOn.addAll(stuckOn)) {
      doublings = 0;
    } else if (results.stream().noneMatch(Backoff::isQueued)) {
      doublings = Math.min(doublings + 1, 30);
    }
    Duration doubled = min(FIRST.multipliedBy(1L << doublings), interval);
    Duration check = scaled(interval, 0.9, 1.0);
    return results.stream()
        .map(
            result ->
                switch (result) {
                  case Result.Failed(var _, Problem problem) when problem.isQueued() ->
                      problem.retryAfter();
                  case Result.Failed(var _, Problem problem)
                      when problem.reason().outlook != Reason.Outlook.REFUSED ->
                      scaled(max(doubled, problem.retryAfter()), 1.0, 1.1);
                  case Result.Waiting(var _, Finding.Waiting waiting, var _) ->
                      min(
                          check,
                          requireNonNullElse(
                              waiting.delay(),
                              waiting.moved() == null
                                  ? scaled(doubled, 1.0, 1.1)
                                  : max(doubled, WHILE_POLLING)));
                  default -> check;
                })
        .reduce(Backoff::min)
        .orElse(check);
  }

  private static boolean isQueued(Result result) {
    return result instanceof Result.Failed failed && failed.problem().isQueued();
  }

  /** Jitter keeps a fleet that started together from calling together. */
  private static Duration scaled(Duration delay, double least, double most) {
    return Duration.ofMillis(
        (long) (delay.toMillis() * ThreadLocalRandom.current().nextDouble(least, most)));
  }

  private static Duration min(Duration a, Duration b) {
    return a.compareTo(b) < 0 ? a : b;
  }

  private static Duration max(Duration a, Duration b) {
    return a.compareTo(b) > 0 ? a : b;
  }
}
