package io.coraloperator.kube.diff;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.yaml.Yaml;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Finds and edits the fields of an object by path. A list's entry goes by its name or its index.
 */
public final class Fields {
  private Fields() {}

  public static JsonNode at(JsonNode object, List<String> path) {
    return path.stream().reduce(object, Fields::child, (_, deeper) -> deeper);
  }

  /**
   * Gives the declaration the live value of a field, where * stands for every key or entry. Leaving
   * the field out of an apply instead would delete it.
   */
  public static void keep(JsonNode declared, JsonNode live, List<String> path) {
    String step = path.getFirst();
    List<String> steps =
        !step.equals("*")
            ? List.of(step)
            : declared.isArray()
                ? IntStream.range(0, declared.size())
                    .mapToObj(index -> name(declared, index))
                    .toList()
                : declared.propertyStream().map(Map.Entry::getKey).toList();
    for (String next : steps.reversed()) {
      // The declaration's own order counts, since others add entries to the live list.
      String same =
          declared.isArray() && index(declared, next) >= 0
              ? name(declared, index(declared, next))
              : next;
      if (path.size() == 1) {
        set(declared, next, child(live, same));
      } else if (!child(declared, next).isMissingNode()) {
        keep(child(declared, next), child(live, same), path.subList(1, path.size()));
      }
    }
  }

  public static void keep(JsonNode declared, JsonNode live, String... path) {
    keep(declared, live, List.of(path));
  }

  public static void remove(JsonNode object, List<String> path) {
    set(at(object, path.subList(0, path.size() - 1)), path.getLast(), MissingNode.getInstance());
  }

  /**
   * Whether each declared value is live exactly as it is written, with no more entries in any list.
   */
  static boolean holdLiterally(JsonNode declared, JsonNode live) {
    if (declared.isObject()) {
      return live.isObject()
          && declared
              .propertyStream()
              .allMatch(field -> holdLiterally(field.getValue(), live.path(field.getKey())));
    }
    if (declared.isArray()) {
      return declared.size() == live.size()
          && IntStream.range(0, declared.size())
              .allMatch(index -> holdLiterally(declared.get(index), live.path(index)));
    }
    return declared.isNull() ? live.isMissingNode() || live.isNull() : declared.equals(live);
  }

  /**
   * The live object with the declared fields laid over it.
   *
   * @param joinLists whether entries of one name are joined, and undeclared ones stay
   */
  static JsonNode overlay(JsonNode live, JsonNode declared, boolean joinLists) {
    if (declared.isObject() && live instanceof ObjectNode object) {
      ObjectNode joined = Yaml.JSON.createObjectNode().setAll(object);
      declared.forEachEntry(
          (key, value) -> {
            if (!value.isNull()) {
              joined.set(key, overlay(live.path(key), value, joinLists));
            }
          });
      return joined;
    }
    if (joinLists && isNamed(declared) && isNamed(live)) {
      List<String> names =
          declared.valueStream().map(entry -> entry.path("name").asText()).toList();
      ArrayNode joined = Yaml.JSON.createArrayNode();
      for (JsonNode entry : declared) {
        String name = entry.path("name").asText();
        joined.add(
            Collections.frequency(names, name) == 1
                ? overlay(child(live, name), entry, true)
                : entry);
      }
      live.valueStream()
          .filter(entry -> !names.contains(entry.path("name").asText()))
          .forEach(joined::add);
      return joined;
    }
    return declared;
  }

  /**
   * The same, but each declared part of the spec replaces the live one whole, with its defaults.
   */
  static ObjectNode withDeclaredParts(ObjectNode live, ObjectNode declared) {
    ObjectNode joined = (ObjectNode) overlay(live, declared, false);
    if (joined.get("spec") instanceof ObjectNode spec
        && declared.get("spec") instanceof ObjectNode parts) {
      joined.set("spec", spec.deepCopy().setAll(parts));
    }
    return joined;
  }

  static boolean hasNamedEntries(JsonNode list) {
    return isNamed(list)
        && list.valueStream().map(entry -> entry.get("name")).distinct().count() == list.size();
  }

  static JsonNode child(JsonNode parent, String step) {
    return parent.isArray() ? parent.path(index(parent, step)) : parent.path(step);
  }

  private static boolean isNamed(JsonNode list) {
    return list.isArray()
        && !list.isEmpty()
        && list.valueStream().allMatch(entry -> entry.path("name").isTextual());
  }

  private static String name(JsonNode list, int index) {
    return hasNamedEntries(list) ? list.path(index).path("name").asText() : Integer.toString(index);
  }

  private static int index(JsonNode list, String step) {
    return IntStream.range(0, list.size())
        .filter(index -> step.equals(list.get(index).path("name").textValue()))
        .findFirst()
        .orElseGet(() -> NumberUtils.toInt(step, -1));
  }

  private static void set(JsonNode parent, String step, JsonNode value) {
    if (parent instanceof ObjectNode object && object.has(step)) {
      if (value.isMissingNode()) {
        object.remove(step);
      } else {
        object.set(step, value);
      }
    } else if (parent instanceof ArrayNode list && list.has(index(list, step))) {
      if (value.isMissingNode()) {
        list.remove(index(list, step));
      } else {
        list.set(index(list, step), value);
      }
    }
  }
}
