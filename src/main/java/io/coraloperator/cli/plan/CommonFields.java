package io.coraloperator.cli.plan;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A new chart version relabels every object. Saying that once leaves the real changes to be seen.
 */
final class CommonFields {
  private static final int FEWEST_OBJECTS = 4;

  private CommonFields() {}

  static List<PlannedChange> folded(List<PlannedChange> changes) {
    Map<FieldChange, List<PlannedChange>> objects = new LinkedHashMap<>();
    changes.stream()
        .filter(change -> change.partOf() != null)
        .forEach(
            change ->
                fieldsOf(change).stream()
                    .filter(field -> field.path().startsWith("metadata.labels."))
                    .forEach(
                        field ->
                            objects.computeIfAbsent(field, _ -> new ArrayList<>()).add(change)));
    objects.values().removeIf(having -> having.size() < FEWEST_OBJECTS);

    List<PlannedChange> folded = new ArrayList<>();
    for (PlannedChange change : changes) {
      List<FieldChange> own =
          fieldsOf(change).stream()
              .filter(field -> change.partOf() == null || !objects.containsKey(field))
              .toList();
      if (!own.isEmpty() || fieldsOf(change).isEmpty()) {
        folded.add(new PlannedChange(change.object(), change.action(), own, change.partOf()));
      }
      objects.forEach(
          (field, having) -> {
            if (having.getLast().equals(change)) {
              folded.add(
                  new PlannedChange(
                      having.size() + " objects",
                      change.action(),
                      List.of(field),
                      change.partOf()));
            }
          });
    }
    return folded;
  }

  private static List<FieldChange> fieldsOf(PlannedChange change) {
    return requireNonNullElse(change.fields(), List.of());
  }
}
