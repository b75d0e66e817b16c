package io.coraloperator.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.List;

/** Holds one manifest against each rule in its schema. */
final class Rules {
  private final boolean wellFormed;
  private final List<Violation> found = new ArrayList<>();

  /** In a malformed manifest, a rule that cannot be worked out is no further news. */
  Rules(boolean wellFormed) {
    this.wellFormed = wellFormed;
  }

  List<Violation> check(JsonNode schema, JsonNode manifest, JsonNode before) {
    visit("", schema, manifest, before);
    return found;
  }

  private void visit(String field, JsonNode schema, JsonNode value, JsonNode before) {
    if (!schema.isObject() || (schema.has("properties") && !value.isObject())) {
      return;
    }
    for (JsonNode validation : schema.path("x-kubernetes-validations")) {
      String rule = validation.path("rule").asText();
      if (!(CelRule.isAboutChange(rule) && before.isMissingNode())
          && !CelRule.of(rule).holds(value, before).orElse(!wellFormed)) {
        found.add(
            new Violation(field, validation.path("message").asText("failed the rule " + rule)));
      }
    }
    value.forEachEntry(
        (key, child) ->
            visit(
                Violation.child(field, key),
                KindSchema.fieldOf(schema, key),
                child,
                before.path(key)));
    for (int index = 0; value.isArray() && index < value.size(); index++) {
      visit(
          field + "[" + index + "]",
          schema.path("items"),
          value.get(index),
          MissingNode.getInstance());
    }
  }
}
