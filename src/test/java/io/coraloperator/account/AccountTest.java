package io.coraloperator.account;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.Managed;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.api.account.AccountStatus;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.CoralCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountTest {
  private final CoralAccount account = new CoralAccount();

  @ParameterizedTest
  @CsvSource({
    "eu, 1, True, 2, REPORT",
    "us, 1, True, 2, NONE",
    "us, 19, True, 2, NONE",
    "us, 21, True, 2, REPORT",
    "us, 1, False, 2, REPORT_IF_IT_PASSES",
    "us, 1, True, 1, REPORT_IF_IT_PASSES"
  })
  void oneShardReportsUntilItFailsOrFallsSilent(
      String by, int minutesAgo, String ready, long observed, ReportingDuty ofEu) {
    var now = Instant.now();
    var then = now.minus(Duration.ofMinutes(minutesAgo)).toString();
    var conditions = List.of(new StatusCondition("Ready", ready, "", "", then, observed));
    account.getMetadata().setGeneration(2L);
    account.setStatus(new AccountStatus(observed, conditions, null, null, null, null, by, then));

    assertThat(ReportingDuty.of("eu", account, now)).isEqualTo(ofEu);
  }

  @Test
  void aDeletedAccountNamesOnlyAFewOfALargeFleet() {
    var fleet =
        IntStream.range(1000, 3000)
            .<Managed>mapToObj(
                i -> {
                  var cluster = new CoralCluster();
                  cluster.getMetadata().setNamespace("fleet");
                  cluster.getMetadata().setName("c" + i);
                  return cluster;
                })
            .toList();

    assertThat(AccountChecks.keptBy(account, fleet.reversed()))
        .endsWith("CoralCluster fleet/c1009 and 1990 more.")
        .hasSizeLessThan(1024);
  }
}
