package io.coraloperator.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.coraloperator.plan.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  private Instant now = Instant.EPOCH;
  private final Throttle throttle = new Throttle("IAM", () -> now);

  private Duration waitOfAReconcile() {
    Duration first = nextWait();
    assertThat(nextWait()).as("the wait of its next step").isEqualTo(first);
    return first;
  }

  private Duration nextWait() {
    return catchThrowableOfType(Problem.class, throttle::check).retryAfter();
  }

  @Test
  void thoseWhoFindItClosedComeBackOneAfterAnotherWithinFiveMinutes() {
    var _ = throttle.close(Duration.ofSeconds(2));

    var waits =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                            this::waitOfAReconcile, Thread::startVirtualThread)
                        .join())
            .limit(5000)
            .map(Duration::toMillis)
            .toList();

    assertThat(waits).startsWith(2000L, 2250L, 2500L).isSorted().endsWith(302_000L);
    now = now.plusSeconds(2);
    assertThatNoException().isThrownBy(throttle::check);
  }
}
