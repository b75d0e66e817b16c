package io.coraloperator.plan;

import io.coraloperator.api.PlannedChange;
import java.util.List;

/** How one step ended in one reconcile. */
public sealed interface Result {
  Step step();

  /** As it should be. */
  record Done(Step step, String note) implements Result {}

  /** Plan mode found changes. */
  record Planned(Step step, List<PlannedChange> changes) implements Result {}

  /**
   * Something is under way.
   *
   * @param interrupted whether the wait cut the step short, so that it may not have seen its object
   */
  record Waiting(Step step, Finding.Waiting waiting, boolean interrupted) implements Result {
    public Waiting(Step step, Finding.Waiting waiting) {
      this(step, waiting, false);
    }
  }

  record Failed(Step step, Problem problem) implements Result {}

  /** Not looked at, because {@code cause} is not done. */
  record Blocked(Step step, Step cause) implements Result {}
}
