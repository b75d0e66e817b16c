package io.coraloperator.plan;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;

/** Collects a kind's steps in the order in which they run. */
public final class Steps {
  private final List<Step> steps = new ArrayList<>();

  @CanIgnoreReturnValue
  public Step add(Step step) {
    steps.add(step);
    return step;
  }

  /** Adds a step that counts towards a detailed condition. */
  @CanIgnoreReturnValue
  public Step add(String condition, Step step) {
    return add(step.reports(condition));
  }

  @CanIgnoreReturnValue
  public List<Step> addAll(List<Step> group, Step needed) {
    return addAll(group, List.of(needed));
  }

  @CanIgnoreReturnValue
  public List<Step> addAll(List<Step> group, List<Step> needed) {
    return group.stream().map(step -> add(step.needs(needed))).toList();
  }

  /** Adds a step that holds once all of these do. */
  public Step all(String name, List<Step> needed) {
    return add(new Step(name, () -> Finding.FINE).needs(needed));
  }

  public List<Step> list() {
    return List.copyOf(steps);
  }
}
