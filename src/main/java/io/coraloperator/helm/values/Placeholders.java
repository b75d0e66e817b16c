package io.coraloperator.helm.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.function.Predicate;

/**
 * The values of a release before and after a change, with a placeholder for each that is secret.
 * The two placeholders of one path differ exactly if the values do.
 *
 * @param used whether there is any
 */
public record Placeholders(Values before, Values after, boolean used) {
  /**
   * {@code listed} is whether the record says which of its values are secret. Else any text may be,
   * unless a manifest spells it out.
   */
  public static Placeholders of(Values recorded, boolean listed, Values declared) {
    Predicate<List<String>> same =
        path -> recorded.at(path).equals(Values::compare, declared.at(path));
    // The operator copies a few values from the record into its own.
    Predicate<List<String>> hiddenAfter =
        path -> declared.isSecret(path) || (listed && recorded.isSecret(path) && same.test(path));
    Predicate<List<String>> hiddenBefore =
        path ->
            (declared.covers(path) && declared.isSecret(path))
                || (recorded.isSecret(path) && (listed || !same.test(path)));
    return new Placeholders(
        mask(recorded, hiddenBefore, _ -> false),
        mask(declared, hiddenAfter, same.negate()),
        recorded.paths().stream().anyMatch(hiddenBefore)
            || declared.paths().stream().anyMatch(hiddenAfter));
  }

  private static Values mask(
      Values values, Predicate<List<String>> hidden, Predicate<List<String>> changed) {
    ObjectNode tree = values.tree().deepCopy();
    for (List<String> path : values.paths().stream().filter(hidden).toList()) {
      var parent =
          (ObjectNode)
              path.subList(0, path.size() - 1).stream()
                  .reduce((JsonNode) tree, JsonNode::path, (_, deeper) -> deeper);
      JsonNode value = values.at(path);
      if (value.isBoolean()) {
        // Either placeholder could be the value, so the chart's default stands in.
        parent.remove(path.getLast());
      } else {
        parent.set(path.getLast(), placeholder(value, changed.test(path)));
      }
    }
    return Values.of(tree);
  }

  /** Of the same shape, and good as a name and as base64. */
  private static JsonNode placeholder(JsonNode value, boolean changed) {
    JsonNodeFactory nodes = Yaml.JSON.getNodeFactory();
    return switch (value.getNodeType()) {
      case NULL -> value;
      case BOOLEAN -> nodes.booleanNode(false);
      case NUMBER -> nodes.numberNode(changed ? 2 : 1);
      case ARRAY ->
          nodes
              .arrayNode()
              .addAll(value.valueStream().map(item -> placeholder(item, changed)).toList());
      case OBJECT -> {
        ObjectNode object = nodes.objectNode();
        value.forEachEntry((key, child) -> object.set(key, placeholder(child, changed)));
        yield object;
      }
      default -> nodes.textNode(value.asText().isEmpty() ? "" : changed ? "hidden02" : "hidden01");
    };
  }
}
