package io.coraloperator.operator.gate;

import io.coraloperator.api.RolloutRecord.Health;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a reconcile's results say of a member's health. */
final class Healths {
  private static final Set<Reason> CONTESTED =
      EnumSet.of(Reason.MANAGED_ELSEWHERE, Reason.ALREADY_CLAIMED);
  private static final Set<Reason> UNREACHABLE =
      EnumSet.of(Reason.CLUSTER_UNREACHABLE, Reason.CLOUD_UNAVAILABLE);

  private Healths() {}

  /**
   * For a member that is at rest, a passing trouble such as throttling says nothing either way, and
   * gives empty.
   */
  static Optional<Health> of(List<Result> results, boolean atRest, boolean busyIsHealthy) {
    List<Reason> failures =
        results.stream()
            .flatMap(
                result ->
                    result instanceof Result.Failed failed
                        ? Stream.of(failed.problem().reason())
                        : Stream.empty())
            .toList();
    List<Result.Waiting> waits =
        results.stream()
            .flatMap(
                result ->
                    result instanceof Result.Waiting waiting ? Stream.of(waiting) : Stream.empty())
            .filter(waiting -> waiting.waiting().reason() != Reason.WAITING_FOR_ROLLOUT)
            .toList();

    if (failures.stream().anyMatch(reason -> reason.needsPerson() && !CONTESTED.contains(reason))) {
      return Optional.of(Health.UNHEALTHY);
    }
    if (failures.stream().anyMatch(UNREACHABLE::contains)) {
      return Optional.of(Health.UNREACHABLE);
    }
    if (failures.stream().anyMatch(CONTESTED::contains)
        || results.stream().anyMatch(result -> result.step().leftToOthers)) {
      return Optional.of(Health.CONTESTED);
    }
    if (!failures.isEmpty() || waits.stream().anyMatch(Result.Waiting::interrupted)) {
      return Optional.of(Health.RETRYING).filter(_ -> !atRest);
    }
    if (atRest && busyIsHealthy && !waits.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(waits.isEmpty() ? Health.HEALTHY : Health.BUSY);
  }
}
