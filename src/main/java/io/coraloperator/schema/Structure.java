package io.coraloperator.schema;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.re2j.Pattern;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A CRD's schema as JSON Schema. It refuses unknown fields, as kubectl asks the API server to. */
final class Structure {
  /** Patterns are Go's, in which $ does not match before a last line break. */
  private static final SchemaValidatorsConfig CONFIG =
      SchemaValidatorsConfig.builder()
          .locale(Locale.ROOT)
          .regularExpressionFactory(
              pattern -> {
                Pattern compiled = Pattern.compile(pattern);
                return text -> compiled.matcher(text).find();
              })
          .build();

  private static final int MOST_TYPOS = 2;

  private final JsonNode openApi;
  private final JsonSchema schema;

  Structure(JsonNode openApi) {
    this.openApi = openApi;
    ObjectNode root = strict(openApi);
    List.of("apiVersion", "kind", "metadata")
        .forEach(root.withObjectProperty("properties")::putObject);
    schema = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(root, CONFIG);
  }

  List<Violation> check(JsonNode manifest) {
    return schema.validate(manifest).stream().map(this::explain).toList();
  }

  private static ObjectNode strict(JsonNode openApi) {
    ObjectNode schema = Yaml.JSON.createObjectNode();
    openApi.forEachEntry(
        (keyword, value) -> {
          switch (keyword) {
            case "properties" ->
                value.forEachEntry(
                    (name, field) -> schema.withObjectProperty(keyword).set(name, strict(field)));
            case "items", "additionalProperties" -> schema.set(keyword, strict(value));
            default -> {
              if (!keyword.startsWith("x-kubernetes-")) {
                schema.set(keyword, value);
              }
            }
          }
        });
    if (openApi.path("x-kubernetes-int-or-string").asBoolean()) {
      schema.remove("anyOf");
      schema.putArray("type").add("integer").add("string");
    }
    if (openApi.path("type").asText().equals("object") && !openApi.has("additionalProperties")) {
      schema.put(
          "additionalProperties", openApi.path("x-kubernetes-preserve-unknown-fields").asBoolean());
    }
    return schema;
  }

  private Violation explain(ValidationMessage error) {
    String field = "";
    JsonNode holder = openApi;
    for (int depth = 0; depth < error.getInstanceLocation().getNameCount(); depth++) {
      Object step = error.getInstanceLocation().getElement(depth);
      field = step instanceof String key ? Violation.child(field, key) : field + "[" + step + "]";
      holder = step instanceof String key ? KindSchema.fieldOf(holder, key) : holder.path("items");
    }
    return switch (error.getType()) {
      case "additionalProperties" ->
          new Violation(
              Violation.child(field, error.getProperty()),
              "unknown field" + suggestion(error.getProperty(), holder));
      case "required" -> new Violation(Violation.child(field, error.getProperty()), "is required");
      case "enum" ->
          new Violation(
              field,
              "must be one of "
                  + holder.path("enum").valueStream().map(JsonNode::asText).collect(joining(", ")));
      case "type" ->
          new Violation(
              field,
              error.getError()
                  + (holder.path("type").asText().equals("string")
                          && error.getInstanceNode().isValueNode()
                      ? "; put it in quotes"
                      : ""));
      default -> new Violation(field, error.getError());
    };
  }

  private static String suggestion(String unknown, JsonNode holder) {
    return holder
        .path("properties")
        .propertyStream()
        .map(Map.Entry::getKey)
        .filter(known -> Text.resembles(unknown, known, MOST_TYPOS))
        .findFirst()
        .map("; did you mean %s?"::formatted)
        .orElse("");
  }
}
