package io.coraloperator.cloud.aws.addon;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import com.networknt.schema.resource.AllowSchemaLoader;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;

/**
 * Checks a managed add-on's configuration against the JSON Schema that EKS gives for its version.
 */
final class ConfigurationSchema {
  private static final int MOST_REPORTED = 5;

  /** A schema names its own draft. Nothing that it refers to is fetched. */
  private static final JsonSchemaFactory SCHEMAS =
      JsonSchemaFactory.getInstance(
          SpecVersion.VersionFlag.V7,
          factory ->
              factory.schemaLoaders(
                  loaders ->
                      loaders.add(
                          new AllowSchemaLoader(iri -> iri.toString().startsWith("classpath:")))));

  private ConfigurationSchema() {}

  static void check(JsonNode configuration, String schemaText, String addon) {
    if (!schemaText.stripLeading().startsWith("{")) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "%s takes no configuration. Leave spec.managed.configuration out.".formatted(addon));
    }
    JsonNode schema =
        Yaml.parse(schemaText, "The configuration schema of " + addon, Reason.CLOUD_REJECTED);
    List<String> errors =
        SCHEMAS.getSchema(schema).validate(configuration).stream()
            .map(error -> explain(error, schema))
            .distinct()
            .sorted()
            .limit(MOST_REPORTED)
            .toList();
    if (!errors.isEmpty()) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The configuration does not fit %s. %s aws eks describe-addon-configuration shows the whole schema."
              .formatted(addon, String.join(" ", errors)));
    }
  }

  private static String explain(ValidationMessage error, JsonNode schema) {
    var path = new StringBuilder("spec.managed.configuration");
    for (int depth = 0; depth < error.getInstanceLocation().getNameCount(); depth++) {
      Object key = error.getInstanceLocation().getElement(depth);
      path.append(key instanceof Integer ? "[" + key + "]" : "." + key);
    }
    if (!error.getType().equals("additionalProperties")) {
      return "%s: %s.".formatted(path, error.getError());
    }
    String allowed =
        schema
            .at(error.getSchemaLocation().getFragment().getParent().toString())
            .path("properties")
            .propertyStream()
            .map(Map.Entry::getKey)
            .sorted()
            .collect(joining(", "));
    return "%s.%s is not a known key; allowed there: %s."
        .formatted(path, error.getProperty(), allowed.isEmpty() ? "none" : allowed);
  }
}
