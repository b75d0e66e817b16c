package io.coraloperator.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TokenBucketTest {
  private Instant now = Instant.parse("2026-01-01T00:00:00Z");
  private final TokenBucket bucket = new TokenBucket(1, Duration.ofSeconds(10), () -> now);

  @Test
  void turnsQueueUpAndAskingTakesNone() {
    assertThat(bucket.reserve()).isZero();
    assertThat(bucket.reserve()).hasSeconds(10);
    now = now.plusSeconds(3);
    assertThat(bucket.untilNextTurn()).hasSeconds(17);
    assertThat(bucket.reserve()).hasSeconds(17);
  }
}
