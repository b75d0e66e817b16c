package io.coraloperator.operator.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BackoffTest {
  private static final Duration INTERVAL = Duration.ofMinutes(10);
  private final Backoff backoff = new Backoff();

  private static Step step(String name) {
    return new Step(name, () -> Finding.FINE);
  }

  private long secondsAfter(Result... results) {
    return backoff.next(List.of(results), INTERVAL).toSeconds();
  }

  private static Result failure(String step, Reason reason, int retryAfter) {
    return new Result.Failed(step(step), new Problem(reason, "", Duration.ofSeconds(retryAfter)));
  }

  @Test
  void aFailureDoublesUpToTheIntervalAndProgressStartsAgain() {
    Result failure = failure("role", Reason.CLOUD_UNAVAILABLE, 0);
    for (int tries = 0; tries < 40; tries++) {
      long least = Math.min(1L << tries, INTERVAL.toSeconds());
      assertThat(secondsAfter(failure)).isBetween(least, least * 11 / 10);
    }
    assertThat(secondsAfter(failure("policy", Reason.CLOUD_UNAVAILABLE, 0))).isOne();
  }

  @Test
  void aPlaceInAQueueIsKeptAndDoublesNothing() {
    Result queued =
        new Result.Failed(
            step("role"), Problem.queued(Reason.CLOUD_THROTTLED, "", Duration.ofSeconds(3)));
    for (int tries = 0; tries < 10; tries++) {
      assertThat(secondsAfter(queued)).isEqualTo(3);
    }
    assertThat(secondsAfter(failure("role", Reason.CLOUD_THROTTLED, 0))).isEqualTo(2);
  }

  @Test
  void aCloudsRetryAfterIsNeverCutShort() {
    assertThat(secondsAfter(failure("role", Reason.CLOUD_THROTTLED, 1000))).isBetween(1000L, 1100L);
  }

  @Test
  void whatOnlyAnEditCanCureWaitsForTheIntervalLikeSuccess() {
    assertThat(secondsAfter(failure("role", Reason.INVALID_SPEC, 0))).isBetween(540L, 600L);
    assertThat(secondsAfter(new Result.Done(step("role"), ""))).isBetween(540L, 600L);
  }

  @Test
  void theSoonestWaitDecidesAndAPolledOneIsOnlyASafetyNet() {
    Result polled = new Result.Waiting(step("rollout"), Finding.waiting("").until(() -> false));
    assertThat(secondsAfter(polled)).isEqualTo(15);
    assertThat(
            secondsAfter(
                polled,
                new Result.Waiting(step("lag"), Finding.waiting("").after(Duration.ofSeconds(3)))))
        .isEqualTo(3);
  }
}
