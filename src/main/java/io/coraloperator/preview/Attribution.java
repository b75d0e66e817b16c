package io.coraloperator.preview;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** A plan's changes, parted into the commit's own and those that its base would make too. */
record Attribution(List<PlannedChange> ofCommit, List<PlannedChange> drift) {
  static Attribution of(List<PlannedChange> after, List<PlannedChange> before) {
    var parts = new Attribution(new ArrayList<>(), new ArrayList<>());
    for (PlannedChange change : after) {
      Optional<PlannedChange> earlier =
          before.stream()
              .filter(
                  other ->
                      other.action().equals(change.action())
                          && other.object().equals(change.object())
                          && Objects.equals(other.partOf(), change.partOf()))
              .findFirst();
      Map<Boolean, List<FieldChange>> fields =
          fieldsOf(change).stream()
              .collect(
                  Collectors.partitioningBy(
                      earlier.map(Attribution::fieldsOf).orElse(List.of())::contains));
      List<FieldChange> own = requireNonNull(fields.get(false));
      List<FieldChange> shared = requireNonNull(fields.get(true));
      if (earlier.isEmpty() || !own.isEmpty()) {
        parts.ofCommit.add(with(change, own));
      }
      if (earlier.isPresent() && (own.isEmpty() || !shared.isEmpty())) {
        parts.drift.add(with(change, shared));
      }
    }
    return parts;
  }

  private static List<FieldChange> fieldsOf(PlannedChange change) {
    return requireNonNullElse(change.fields(), List.of());
  }

  private static PlannedChange with(PlannedChange change, List<FieldChange> fields) {
    return new PlannedChange(
        change.object(), change.action(), fields.isEmpty() ? null : fields, change.partOf());
  }
}
