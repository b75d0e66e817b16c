package io.coraloperator.account;

import io.coraloperator.api.AccountStatus;
import io.coraloperator.api.Api;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.StatusCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What one shard does about an account's status. Shards can differ in their pods' identities and
 * the Secrets that they may read, so one reports for all. Another takes over only if that one falls
 * silent, or by passing a check that it has not passed. So they never take turns.
 */
enum Duty {
  REPORT,
  REPORT_IF_IT_PASSES,
  NONE;

  static final Duration INTERVAL = Duration.ofMinutes(10);
  private static final Duration LONGEST_SILENCE = INTERVAL.multipliedBy(2);

  static Duty of(String shard, CoralAccount account, Instant now) {
    AccountStatus status = account.lastStatus();
    if (shard.equals(status.checkedBy())
        || status.checkedAt() == null
        || Instant.parse(status.checkedAt()).plus(LONGEST_SILENCE).isBefore(now)) {
      return REPORT;
    }
    boolean answered =
        account.getMetadata().getGeneration().equals(status.observedGeneration())
            && account
                .annotation(Api.RECONCILE_AT)
                .filter(value -> !value.isEmpty())
                .equals(Optional.ofNullable(status.lastHandledReconcileAt()));
    return answered && status.condition("Ready").filter(StatusCondition::holds).isPresent()
        ? NONE
        : REPORT_IF_IT_PASSES;
  }
}
