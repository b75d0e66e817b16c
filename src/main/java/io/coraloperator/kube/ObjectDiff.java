package io.coraloperator.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a live object differs from its declaration, on the declared fields alone. */
public final class ObjectDiff {
  /** Lists in which one more entry is one more right. Elsewhere, admission webhooks add entries. */
  private static final Set<String> EXACT_LISTS = Set.of("rules", "subjects");

  /** Where a chart, or a person, may have put a secret. */
  private static final Pattern MAY_BE_SECRET =
      Pattern.compile("(^|\\.)(data|binaryData|env|args|command|annotations|httpHeaders)\\b");

  private final List<FieldChange> changes = new ArrayList<>();

  /** The paths at which the declaration is given the live value. */
  private final Set<String> accepted;

  private ObjectDiff(Set<String> accepted) {
    this.accepted = accepted;
  }

  /** Edits {@code declared} so that it no longer differs at these paths. */
  public static void accept(ObjectNode declared, JsonNode live, Set<String> paths) {
    if (!paths.isEmpty()) {
      new ObjectDiff(paths).compare("", declared, live);
    }
  }

  public static List<FieldChange> between(JsonNode declared, JsonNode live) {
    var diff = new ObjectDiff(Set.of());
    diff.compare("", declared, live);
    return diff.changes;
  }

  private void compare(String path, JsonNode declared, JsonNode live) {
    if (declared instanceof ObjectNode object) {
      for (String key : object.propertyStream().map(Map.Entry::getKey).toList()) {
        String field = path.isEmpty() ? key : path + "." + key;
        if (!accepted.contains(field)) {
          compare(field, object.get(key), live.path(key));
        } else if (live.has(key)) {
          object.set(key, live.get(key));
        } else {
          object.remove(key);
        }
      }
    } else if (declared.isArray() && declared.path(0).isObject()) {
      compareEntries(path, declared, live);
    } else if (!same(path, declared, live)) {
      changes.add(new FieldChange(path, shown(path, live), shown(path, declared)));
    }
  }

  private void compareEntries(String path, JsonNode declared, JsonNode live) {
    if (EXACT_LISTS.contains(path) && declared.size() != live.size()) {
      changes.add(FieldChange.of(path, live.size() + " entries", declared.size() + " entries"));
      return;
    }
    for (int index = 0; index < declared.size(); index++) {
      JsonNode entry = declared.get(index);
      String entryPath = path + "[" + entry.path("name").asText(Integer.toString(index)) + "]";
      if (live.valueStream().noneMatch(candidate -> matches(entryPath, entry, candidate))) {
        JsonNode counterpart =
            entry.has("name")
                ? live.valueStream()
                    .filter(candidate -> candidate.path("name").equals(entry.get("name")))
                    .findFirst()
                    .orElse(MissingNode.getInstance())
                : live.path(index);
        compare(entryPath, entry, counterpart);
      }
    }
  }

  private static boolean matches(String path, JsonNode declared, JsonNode live) {
    var diff = new ObjectDiff(Set.of());
    diff.compare(path, declared, live);
    return diff.changes.isEmpty();
  }

  private static boolean same(String path, JsonNode declared, JsonNode live) {
    // The API server drops empty values, and fills some of them with defaults.
    boolean empty =
        declared.isNull()
            || (declared.isArray() ? declared.isEmpty() : declared.asText().isEmpty());
    if (empty) {
      return !(declared.isTextual() && path.startsWith("data.")) || live.asText().isEmpty();
    }
    if (live.isMissingNode()) {
      return (declared.isBoolean() || declared.isNumber()) && declared.asDouble() == 0;
    }
    if (declared.isArray()) {
      return path.endsWith("finalizers") || declared.equals(live);
    }
    return declared.asText().equals(live.asText())
        || (path.matches(".*(limits|requests|hard|sizeLimit|divisor).*")
            && sameQuantity(declared.asText(), live.asText()));
  }

  private static boolean sameQuantity(String declared, String live) {
    try {
      return new Quantity(declared).compareTo(new Quantity(live)) == 0;
    } catch (IllegalArgumentException notAQuantity) {
      return false;
    }
  }

  private static @Nullable String shown(String path, JsonNode value) {
    if (value.isMissingNode()) {
      return null;
    }
    return MAY_BE_SECRET.matcher(path).find() || value.isObject()
        ? FieldChange.HIDDEN
        : value.isTextual() ? value.asText() : value.toString();
  }
}
