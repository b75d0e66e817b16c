package io.coraloperator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.operator.schedule.WorkLimiter;
import io.coraloperator.yaml.Yaml;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  /** A pool of 20 MiB, and 40 MiB for one reconcile. */
  private final MemoryBudget memory = new MemoryBudget(100 << 20, Duration.ZERO);

  /** A reconcile that holds so much while the rest happens. */
  private Reason holding(long mebibytes, Supplier<Reason> meanwhile) {
    try {
      return memory.during(
          () -> {
            MemoryBudget.reserve(mebibytes << 20, "The input", Reason.INVALID_VALUES);
            return meanwhile.get();
          });
    } catch (Interruption problem) {
      return problem.reason();
    }
  }

  private Reason asking(long mebibytes) {
    return holding(mebibytes, () -> Reason.RECONCILED);
  }

  @Test
  void largeInputsTakeTurnsAndLeaveRoomForSmallerOnes() {
    assertThat(holding(40, () -> asking(11))).isEqualTo(Reason.PROGRESSING);
    assertThat(holding(40, () -> holding(10, () -> asking(10)))).isEqualTo(Reason.PROGRESSING);
    assertThat(holding(40, () -> holding(10, () -> asking(5)))).isEqualTo(Reason.RECONCILED);
    assertThat(asking(40)).isEqualTo(Reason.RECONCILED);
    assertThat(asking(41)).isEqualTo(Reason.INVALID_VALUES);
  }

  @Test
  void everyPassHasAShare() {
    Supplier<Boolean> greedy =
        () -> {
          MemoryBudget.reserve(
              Runtime.getRuntime().maxMemory(), "The input", Reason.INVALID_VALUES);
          return true;
        };
    assertThatThrownBy(() -> new WorkLimiter(1).take(WorkLimiter.Urgency.NEW, greedy))
        .hasMessageStartingWith("The input is too large");
  }

  @Test
  void jsonIsRefusedBeforeItsTreeIsBuilt() {
    var json = new ByteArrayInputStream(("[" + "{},".repeat(5_000_000) + "{}]").getBytes(UTF_8));
    var metered = MemoryBudget.meteredJson(json, "The record", Reason.HELM_FAILED);

    assertThatThrownBy(() -> memory.during(() -> Uncheck.get(() -> Yaml.JSON.readTree(metered))))
        .hasMessageContainingAll("The record", "limit of 40 MiB");
    assertThat(json.available()).isGreaterThan(14_000_000);
  }
}
