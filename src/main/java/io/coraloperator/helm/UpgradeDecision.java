package io.coraloperator.helm;

import io.coraloperator.api.Managed;
import java.util.Optional;
import java.util.function.Supplier;

/** Names a release's state from Helm's record and the manifest. It writes nothing. */
record UpgradeDecision(Chart chart, Supplier<Values> values, Managed owner, History history) {
  /** The rest of Helm's record, which is read only where the latest revision is not enough. */
  interface History {
    Optional<Revision> before(Revision revision);

    Optional<Revision> lastGoodBefore(Revision revision);

    /** Whether the manifest has since gone back to what this rollback restored. */
    boolean isAccepted(Revision rollback);
  }

  ReleaseState stateOf(Revision current) {
    if (current.inProgress()) {
      return new ReleaseState.Locked(current);
    }
    if (current.deployed() && current.has(chart, values.get())) {
      return new ReleaseState.InSync(current);
    }
    return rollbackTarget(current)
        .<ReleaseState>map(lastGood -> new ReleaseState.Failed(current, lastGood))
        .or(() -> attemptUndoneBy(current).map(ReleaseState.RolledBack::new))
        .orElseGet(() -> new ReleaseState.OutOfSync(current));
  }

  /** Present if this revision is the declared change, and another try would fail as it did. */
  Optional<Revision> rollbackTarget(Revision revision) {
    return revision.status().equals("failed")
            && isThisAttempt(revision)
            && !HelmErrors.mayBeTransient(revision.description())
        ? history.lastGoodBefore(revision)
        : Optional.empty();
  }

  private Optional<Revision> attemptUndoneBy(Revision current) {
    return current.isRollback() && !history.isAccepted(current)
        ? history.before(current).filter(this::isThisAttempt)
        : Optional.empty();
  }

  private boolean isThisAttempt(Revision revision) {
    return revision.ownLabels().filter(labels -> !labels.predatesRequestOf(owner)).isPresent()
        && revision.has(chart, values.get());
  }
}
