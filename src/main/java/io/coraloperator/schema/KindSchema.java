package io.coraloperator.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.KubectlYaml;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One kind's CRD: its defaults, its schema and its rules. */
public final class KindSchema {
  private static final Map<String, KindSchema> LOADED = new ConcurrentHashMap<>();

  private final String kind;
  private final boolean namespaced;
  private final JsonNode root;
  private final Structure structure;

  private KindSchema(JsonNode crd) {
    kind = crd.at("/spec/names/kind").asText();
    namespaced = crd.at("/spec/scope").asText().equals("Namespaced");
    root = crd.at("/spec/versions/0/schema/openAPIV3Schema");
    structure = new Structure(root);
  }

  /** Empty if the operator has no such kind. */
  public static Optional<KindSchema> of(String kind) {
    return Optional.ofNullable(
            LOADED.computeIfAbsent(kind.toLowerCase(Locale.ROOT), KindSchema::load))
        .filter(schema -> schema.kind.equals(kind));
  }

  public boolean namespaced() {
    return namespaced;
  }

  /**
   * The manifest as it would be stored: with its defaults, and with no status and no null field.
   */
  public ObjectNode withDefaults(ObjectNode manifest) {
    ObjectNode stored = manifest.deepCopy().without("status");
    fillIn(root, stored);
    return stored;
  }

  /** {@code before} is the stored object, for the rules on what may change. */
  public List<Violation> check(ObjectNode manifest, Optional<ObjectNode> before) {
    ObjectNode stored = withDefaults(manifest);
    List<Violation> malformed = structure.check(stored);
    var rules = new Rules(malformed.isEmpty());
    return Stream.of(
            MetadataRules.check(stored.path("metadata"), namespaced),
            malformed,
            rules.check(
                root,
                stored,
                before.<JsonNode>map(this::withDefaults).orElse(MissingNode.getInstance())))
        .flatMap(List::stream)
        .toList();
  }

  /** The schema of one field of an object or map. */
  static JsonNode fieldOf(JsonNode schema, String key) {
    return schema.has("properties")
        ? schema.path("properties").path(key)
        : schema.path("additionalProperties");
  }

  private static void fillIn(JsonNode schema, JsonNode value) {
    if (value instanceof ObjectNode object) {
      object
          .properties()
          .removeIf(
              field -> field.getValue().isNull() && fieldOf(schema, field.getKey()).isObject());
      schema
          .path("properties")
          .forEachEntry(
              (key, field) -> {
                if (field.has("default")) {
                  object.putIfAbsent(key, field.get("default").deepCopy());
                }
              });
      object.forEachEntry((key, field) -> fillIn(fieldOf(schema, key), field));
    } else if (schema.has("items")) {
      value.forEach(item -> fillIn(schema.get("items"), item));
    }
  }

  private static @Nullable KindSchema load(String lowerCase) {
    try (InputStream crd =
        lowerCase.matches("[a-z]+")
            ? KindSchema.class.getResourceAsStream(
                "/crds/%ss.%s-v1.yml".formatted(lowerCase, Api.GROUP))
            : null) {
      return crd == null
          ? null
          : new KindSchema(
              KubectlYaml.documents(Text.of(crd.readAllBytes()), lowerCase).getFirst());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
