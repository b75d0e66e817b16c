package io.coraloperator.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PaceTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private final Pace pace = new Pace(2, Duration.ofSeconds(10));

  private long wait(String caller, int second) {
    return pace.untilTurnOf(caller, START.plusSeconds(second)).toSeconds();
  }

  @Test
  void turnsAfterTheBurstAreSpacedAndKept() {
    assertThat(Stream.of("a", "b", "c", "d").map(caller -> wait(caller, 0)).toList())
        .containsExactly(0L, 0L, 10L, 20L);
    assertThat(wait("d", 5)).isEqualTo(15);
    assertThat(wait("c", 10)).isZero();
    assertThat(wait("c", 10)).isEqualTo(20);
  }

  @Test
  void aLongRestEarnsOneBurstOnly() {
    assertThat(wait("a", 0)).isZero();
    assertThat(Stream.of("a", "b", "c").map(caller -> wait(caller, 3600)).toList())
        .containsExactly(0L, 0L, 10L);
  }
}
