package io.coraloperator.helm;

/** Where a release stands against the declared chart and values. Each state has one action. */
sealed interface ReleaseState {
  record Absent() implements ReleaseState {}

  /** A helm is at work on it, or was until it died. */
  record Locked(Revision pending) implements ReleaseState {}

  record InSync(Revision current) implements ReleaseState {}

  /** The declared change failed for good, and there is a revision to go back to. */
  record Failed(Revision current, Revision lastGood) implements ReleaseState {}

  /** The declared change was tried and undone, and nothing new has been asked since. */
  record RolledBack(Revision attempt) implements ReleaseState {}

  /** The declared change failed, and so did its rollback. */
  record RollbackFailed(Revision attempt, Revision rollback) implements ReleaseState {}

  /** A hook failed, with no revision to go back to. It is not run again unasked. */
  record HookFailed(Revision attempt) implements ReleaseState {}

  /** It has another chart or other values, or a failure that is worth another try. */
  record OutOfSync(Revision current) implements ReleaseState {}
}
