package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.ApiObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes to one object: a merge patch for the API server, and its fields for people. */
final class Edit {
  private final ApiObject item;
  private final ObjectNode patch = JsonNodeFactory.instance.objectNode();
  private final List<FieldChange> fields = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** Decides an edit from the object alone, so that it can be decided again from a fresh read. */
  interface Rule {
    void apply(ApiObject item, Edit edit);
  }

  Edit(ApiObject item, Rule rule) {
    this.item = item;
    rule.apply(item, this);
  }

  /** Sets a field, or with null removes it. Does nothing if that is how it already is. */
  void set(@Nullable Object value, String... path) {
    JsonNode from = item.json();
    for (String key : path) {
      from = from.path(key);
    }
    JsonNode to = value == null ? MissingNode.getInstance() : Records.tree(value);
    if (from.equals(to)) {
      return;
    }
    ObjectNode parent = patch;
    for (int depth = 0; depth < path.length - 1; depth++) {
      parent = parent.withObjectProperty(path[depth]);
    }
    parent.set(path[path.length - 1], value == null ? patch.nullNode() : to);
    fields.add(new FieldChange(String.join(".", path), shown(from), shown(to)));
  }

  void remove(String... path) {
    set(null, path);
  }

  void removeAnnotations(String... keys) {
    for (String key : keys) {
      remove("metadata", "annotations", key);
    }
  }

  /** Tells the user about something that is left as it is. */
  void leave(String why) {
    notes.add("%s: %s.".formatted(item, why));
  }

  List<FieldChange> fields() {
    return fields;
  }

  List<String> notes() {
    return notes;
  }

  /** The API server refuses it if the object has changed since it was read. */
  String guardedPatch() {
    ObjectNode guarded = patch.deepCopy();
    guarded
        .withObjectProperty("metadata")
        .set("resourceVersion", item.at("/metadata/resourceVersion"));
    return guarded.toString();
  }

  private static @Nullable String shown(JsonNode value) {
    if (value.isMissingNode()) {
      return null;
    }
    return value.isTextual() ? value.asText() : value.toString();
  }
}
