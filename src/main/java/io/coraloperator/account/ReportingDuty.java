package io.coraloperator.account;

import io.coraloperator.api.StatusCondition;
import io.coraloperator.api.account.AccountStatus;
import io.coraloperator.api.account.CoralAccount;
import java.time.Duration;
import java.time.Instant;

/**
 * What one shard does about an account's status. Shards can differ in their pods' identities and
 * the Secrets that they may read, so one reports for all. Another takes over only if that one falls
 * silent, or by passing a check that it has not passed. So they never take turns.
 */
enum ReportingDuty {
  REPORT,
  REPORT_IF_IT_PASSES,
  NONE;

  static final Duration INTERVAL = Duration.ofMinutes(10);
  private static final Duration LONGEST_SILENCE = INTERVAL.multipliedBy(2);

  static ReportingDuty of(String shard, CoralAccount account, Instant now) {
    AccountStatus status = account.lastStatus();
    if (shard.equals(status.checkedBy())
        || status.checkedAt() == null
        || Instant.parse(status.checkedAt()).plus(LONGEST_SILENCE).isBefore(now)) {
      return REPORT;
    }
    return !account.hasNewRequest()
            && status.condition("Ready").filter(StatusCondition::holds).isPresent()
        ? NONE
        : REPORT_IF_IT_PASSES;
  }
}
