package io.coraloperator.kube.diff;

import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.ObjectWrite;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import java.util.List;
import java.util.function.BiFunction;

/** What the API server says of applying an object again. */
public sealed interface Comparison {
  /** Nothing would change. */
  record Same() implements Comparison {}

  /**
   * These fields would change.
   *
   * @param conflicts whether a merge with the live object is invalid, as with an edited port
   */
  record Differs(List<Difference> differences, ObjectWrite write, boolean conflicts)
      implements Comparison {
    public List<FieldChange> fields() {
      return differences.stream().map(Difference::shown).toList();
    }
  }

  /** The operator has no right to a dry run, which takes the right to write. */
  record Unchecked(Problem denial) implements Comparison {}

  /** What a step that keeps the object finds. */
  default Finding finding(
      LiveObjects live, ObjectId id, BiFunction<Change, Differs, Change> describe) {
    String object = live.describe(id);
    return switch (this) {
      case Same _ -> Finding.FINE;
      case Differs differs ->
          Finding.needed(
              describe.apply(
                  Change.update(object, differs.fields(), () -> live.write(id, differs.write())),
                  differs));
      // A plan needs no right to write, and goes on. Apply does, and says so.
      case Unchecked(Problem denial) ->
          Finding.needed(
                  Change.record(
                      object,
                      () -> {
                        throw denial;
                      }))
              .then(
                  Finding.fine(
                      "The fields of some objects were not checked, since the operator has no right to a dry run."));
    };
  }

  default Finding finding(LiveObjects live, ObjectId id) {
    return finding(live, id, (change, _) -> change);
  }
}
