package io.coraloperator.helm;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.time.Duration;
import java.util.List;

/** Ends a pending revision whose helm has died, and waits for one that may not have. */
record Unlock(Release release) {
  /** Twice helm's default time-out; a revision pending for longer has lost its process. */
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

  private static final Duration LONGEST_HOOK = Duration.ofHours(1);

  Finding.Needed finding(Revision pending) {
    Duration age = Duration.between(pending.begunAt(), release.now());
    if (age.compareTo(ABANDONED_AFTER) < 0 && !release.isOwnPending(pending)) {
      throw new Problem(
          Reason.RELEASE_BUSY,
          "Someone else's helm is at work on %s (%s). The operator waits for it, for up to 10 minutes."
              .formatted(release.name(), pending.status()));
    }
    if (age.compareTo(LONGEST_HOOK) < 0) {
      pending.runningHook().ifPresent(this::awaitEnd);
    }
    return Finding.needed(
        Change.update(
            release.name().toString(),
            List.of(FieldChange.of("status", pending.status(), "failed")),
            () ->
                release.write(
                    () ->
                        release
                            .history()
                            .markFailed(pending, "helm was " + HelmErrors.INTERRUPTED))));
  }

  /** The next helm would delete the hook's Job, in the middle of what may be a migration. */
  private void awaitEnd(Revision.Hook hook) {
    List<ObjectId> running =
        release.objectsIn(requireNonNullElse(hook.manifest(), "")).stream()
            .map(release::idOf)
            .filter(
                id ->
                    id.kind().equals("Job")
                        && release
                            .live()
                            .get(id)
                            .filter(job -> job.at("/status/active").asInt() > 0)
                            .isPresent())
            .toList();
    if (!running.isEmpty()) {
      throw new StillWaiting(
          Finding.waiting("Waiting for the hook %s of %s to end.".formatted(hook, release.name()))
              .until(release.live().moved(running)));
    }
  }
}
