package io.coraloperator.agent.handback;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Stream;

/** Writes selectors as text, so that the API server does the matching. */
final class Selectors {
  private Selectors() {}

  /** For a label selector, or a term of a node selector. */
  static String text(JsonNode selector) {
    return Stream.concat(
            selector
                .path("matchLabels")
                .propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asText()),
            selector.path("matchExpressions").valueStream().map(Selectors::expression))
        .collect(joining(","));
  }

  private static String expression(JsonNode test) {
    String key = test.path("key").asText();
    String values = test.path("values").valueStream().map(JsonNode::asText).collect(joining(","));
    return switch (test.path("operator").asText()) {
      case "In" -> "%s in (%s)".formatted(key, values);
      case "NotIn" -> "%s notin (%s)".formatted(key, values);
      case "DoesNotExist" -> "!" + key;
      case "Gt" -> key + ">" + values;
      case "Lt" -> key + "<" + values;
      default -> key;
    };
  }
}
