package io.coraloperator.kube.diff;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.FieldChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Names the fields in which an object differs from the result of a write. Both come from the API
 * server, so spellings and defaults are equal already.
 */
public final class Differences {
  private record Place(List<String> path, String name, boolean inList) {
    Place key(String key) {
      return new Place(with(key), name.isEmpty() ? key : name + "." + key, inList);
    }

    Place entry(String entry) {
      return new Place(with(entry), name + "[" + entry + "]", true);
    }

    private List<String> with(String next) {
      return Stream.concat(path.stream(), Stream.of(next)).toList();
    }
  }

  private final List<Difference> found = new ArrayList<>();

  private Differences() {}

  /**
   * Leaves out what only admission would add or rewrite, which the declaration does not ask for.
   */
  public static List<Difference> between(JsonNode before, JsonNode after, JsonNode declared) {
    var differences = new Differences();
    differences.compare(new Place(List.of(), "", false), before, after, declared);
    return differences.found;
  }

  /** For an object that the operator builds itself, and so spells as the API server does. */
  public static List<FieldChange> inDeclaredFields(JsonNode live, JsonNode declared) {
    return between(live, declared, declared).stream()
        .filter(
            field ->
                !field.after().isMissingNode()
                    && !(field.after().isObject() && field.after().isEmpty()))
        // The API server leaves such values out.
        .filter(
            field ->
                !(field.before().isMissingNode()
                    && Set.of("false", "\"\"").contains(field.after().toString())))
        .map(Difference::shown)
        .toList();
  }

  private void compare(Place place, JsonNode before, JsonNode after, JsonNode declared) {
    // A list may be applied whole, and then an undeclared field in it goes back to its default.
    boolean admissions = declared.isMissingNode() && !after.isMissingNode() && !place.inList();
    if (admissions || after.equals(before) || declared.equals(before)) {
      return;
    }
    if (!after.isEmpty() && after.isObject() && (before.isObject() || before.isMissingNode())) {
      for (String key : union(keys(after), keys(before))) {
        compare(place.key(key), before.path(key), after.path(key), declared.path(key));
      }
    } else if (after.isMissingNode() && before.isObject() && !before.isEmpty()) {
      keys(before)
          .forEach(key -> compare(place.key(key), before.path(key), after, declared.path(key)));
    } else if (Fields.hasNamedEntries(after) && Fields.hasNamedEntries(before)) {
      for (String name : union(names(after), names(before))) {
        compare(
            place.entry(name),
            Fields.child(before, name),
            Fields.child(after, name),
            Fields.child(declared, name));
      }
    } else if (after.path(0).isObject()
        && (after.size() == before.size() || before.isMissingNode())) {
      for (int index = 0; index < after.size(); index++) {
        compare(
            place.entry(Integer.toString(index)),
            before.path(index),
            after.path(index),
            declared.path(index));
      }
    } else {
      found.add(new Difference(place.path(), place.name(), before, after));
    }
  }

  private static Stream<String> keys(JsonNode object) {
    return object.propertyStream().map(Map.Entry::getKey);
  }

  private static Stream<String> names(JsonNode list) {
    return list.valueStream().map(entry -> entry.path("name").asText());
  }

  private static List<String> union(Stream<String> first, Stream<String> second) {
    return Stream.concat(first, second).distinct().toList();
  }
}
