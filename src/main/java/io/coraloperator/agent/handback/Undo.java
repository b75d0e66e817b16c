package io.coraloperator.agent.handback;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Gathers the changes of one step, in order, and the notes on what it leaves. */
final class Undo {
  private final ObjectApi api;
  private final List<Change> changes = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  Undo(ObjectApi api) {
    this.api = api;
  }

  @CanIgnoreReturnValue
  Undo edit(Collection<ApiObject> items, Edit.Rule rule) {
    items.forEach(item -> edit(item, rule));
    return this;
  }

  @CanIgnoreReturnValue
  Undo edit(ApiObject item, Edit.Rule rule) {
    var edit = new Edit(item, rule);
    notes.addAll(edit.notes());
    if (!edit.fields().isEmpty()) {
      changes.add(Change.update(item.toString(), edit.fields(), () -> write(item, rule)));
    }
    return this;
  }

  /** Sets the replicas, unless someone changes them first. */
  @CanIgnoreReturnValue
  Undo scale(ApiObject scale, int replicas) {
    return edit(
        scale,
        (now, edit) -> {
          if (now.replicas() == scale.replicas() && now.replicas() != replicas) {
            edit.set(replicas, "spec", "replicas");
          }
        });
  }

  @CanIgnoreReturnValue
  Undo delete(Collection<ApiObject> items) {
    items.stream()
        .filter(item -> item.deletedAt().isEmpty())
        .forEach(item -> changes.add(Change.delete(item.toString(), () -> api.delete(item))));
    return this;
  }

  @CanIgnoreReturnValue
  Undo delete(Optional<ApiObject> item) {
    return delete(item.stream().toList());
  }

  List<Change> changes() {
    return changes;
  }

  void note(String note) {
    notes.add(note);
  }

  Finding finding() {
    return then(Finding.fine(String.join(" ", notes)));
  }

  Finding then(Finding afterwards) {
    return Finding.needed(changes).then(afterwards);
  }

  /** Decides again on a fresh read, so that nobody's later change is overwritten. */
  private void write(ApiObject item, Edit.Rule rule) {
    api.refresh(item)
        .map(fresh -> new Edit(fresh, rule))
        .filter(edit -> !edit.fields().isEmpty())
        .ifPresent(edit -> patch(item, edit));
  }

  private void patch(ApiObject item, Edit edit) {
    try {
      api.patch(item, edit.guardedPatch());
    } catch (Interruption problem) {
      if (problem.getMessage().contains(AutoscalerSwitch.POLICY)) {
        throw new StillWaiting(
            "The API server still enforces the deleted policy %s on %s."
                .formatted(AutoscalerSwitch.POLICY, item));
      }
      if (problem.reason() == Reason.CLUSTER_REJECTED) {
        throw new Problem(
            problem.reason(),
            "%s. Correct or remove the %s annotations of %s."
                .formatted(problem.getMessage(), Records.GROUP, item));
      }
      throw problem;
    }
  }
}
