package io.coraloperator.helm;

import io.coraloperator.api.Managed;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Names a release's state from Helm's record and the manifest. It writes nothing.
 *
 * @param declared whether a revision has the declared chart and values
 */
record UpgradeDecision(Predicate<Revision> declared, Managed owner, Past past) {
  /** The rest of Helm's record, which is read only where the latest revision is not enough. */
  interface Past {
    Optional<Revision> before(Revision revision);

    Optional<Revision> lastGoodBefore(Revision revision);

    Optional<Revision> lastRolledOutBefore(Revision revision);

    /** Whether the manifest has since gone back to what this rollback restored. */
    boolean isAccepted(Revision rollback);
  }

  ReleaseState stateOf(Revision current) {
    if (current.inProgress()) {
      return new ReleaseState.Locked(current);
    }
    if (current.deployed() && declared.test(current)) {
      return new ReleaseState.InSync(current);
    }
    return (current.isRollback() ? afterRollback(current) : afterFailure(current))
        .orElseGet(() -> new ReleaseState.OutOfSync(current));
  }

  private Optional<ReleaseState> afterFailure(Revision attempt) {
    if (!attempt.failed() || !isThisAttempt(attempt) || isWorthAnotherTry(attempt)) {
      return Optional.empty();
    }
    return rollbackTarget(attempt)
        .<ReleaseState>map(lastGood -> new ReleaseState.Failed(attempt, lastGood))
        .or(
            () ->
                Optional.of(new ReleaseState.HookFailed(attempt))
                    .filter(_ -> HelmErrors.isOfHook(attempt.description())));
  }

  private Optional<ReleaseState> afterRollback(Revision rollback) {
    return undoneBy(rollback)
        .filter(attempt -> !past.isAccepted(rollback) && isThisAttempt(attempt))
        .map(
            attempt -> {
              if (!rollback.failed()) {
                return new ReleaseState.RolledBack(attempt);
              }
              return rollbackTarget(attempt)
                  .filter(_ -> isWorthAnotherTry(rollback))
                  .<ReleaseState>map(lastGood -> new ReleaseState.Failed(rollback, lastGood))
                  .orElseGet(() -> new ReleaseState.RollbackFailed(attempt, rollback));
            });
  }

  /** Earlier tries at the same rollback may lie between. */
  private Optional<Revision> undoneBy(Revision rollback) {
    return past.before(rollback)
        .flatMap(
            earlier ->
                earlier.isRollback() && earlier.failure().isPresent()
                    ? undoneBy(earlier)
                    : Optional.of(earlier));
  }

  private Optional<Revision> rollbackTarget(Revision attempt) {
    return attempt.description().contains(HelmErrors.NO_ROLLOUT)
        ? past.lastRolledOutBefore(attempt)
        : past.lastGoodBefore(attempt);
  }

  private static boolean isWorthAnotherTry(Revision failed) {
    return failed.needsClientSide() || HelmErrors.mayBeTransient(failed.description());
  }

  private boolean isThisAttempt(Revision revision) {
    return revision.ownLabels().filter(labels -> !labels.predatesRequestOf(owner)).isPresent()
        && declared.test(revision);
  }
}
