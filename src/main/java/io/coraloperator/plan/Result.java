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

  record Waiting(Step step, Finding.Waiting waiting) implements Result {}

  record Failed(Step step, Problem problem) implements Result {}

  /** Not looked at, because {@code cause} is not done. */
  record Blocked(Step step, Step cause) implements Result {}
}
