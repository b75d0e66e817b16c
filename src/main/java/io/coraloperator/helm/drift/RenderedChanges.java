package io.coraloperator.helm.drift;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.diff.Difference;
import io.coraloperator.kube.diff.Differences;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Lazy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Lists how two renderings of a release differ. No live object is read, and none is sent to the
 * cluster.
 */
public record RenderedChanges(Preview preview) {
  /** Where charts put the passwords and certificates that they make up, and their checksums. */
  private static final Pattern MAY_BE_MADE_UP =
      Pattern.compile("(?i)^(string)?data[.]|caBundle|annotations");

  /** {@code again} renders the former once more, which shows what differs every time. */
  public List<Change> between(String former, String manifest, Supplier<String> again) {
    Map<ObjectId, ObjectNode> before = objects(former);
    Map<ObjectId, ObjectNode> after = objects(manifest);
    var repeated = new Lazy<>(() -> objects(again.get()));
    List<Change> changes = new ArrayList<>();
    before.forEach(
        (key, object) -> {
          if (!after.containsKey(key) && Preview.isDeletedByHelm(object)) {
            changes.add(Change.delete(describe(object), Preview::byHelm));
          }
        });
    after.forEach(
        (key, object) -> {
          ObjectNode old = before.get(key);
          if (old == null) {
            preview.requireKind(preview.release().idOf(object));
            changes.add(Change.create(describe(object), List.of(), Preview::byHelm));
            return;
          }
          List<FieldChange> fields =
              Differences.between(old, object, object).stream()
                  .filter(
                      field ->
                          !mayBeMadeUp(key, field)
                              || Fields.at(repeated.get().getOrDefault(key, old), field.path())
                                  .equals(field.before()))
                  .map(Difference::shown)
                  .toList();
          if (!fields.isEmpty()) {
            changes.add(Change.update(describe(object), fields, Preview::byHelm));
          }
        });
    return preview.listed(changes);
  }

  private static boolean mayBeMadeUp(ObjectId object, Difference field) {
    return !object.kind().equals("ConfigMap") && MAY_BE_MADE_UP.matcher(field.name()).find();
  }

  private Map<ObjectId, ObjectNode> objects(String manifest) {
    return preview.byId(preview.release().objectsIn(manifest));
  }

  private String describe(ObjectNode object) {
    return preview.release().live().describe(preview.release().idOf(object));
  }
}
