package io.coraloperator.kube;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** The fields of a live object that some field managers hold. */
public record ManagedFields(JsonNode object, Set<String> managers) {
  private static final String LAST_APPLIED =
      "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

  public boolean exist() {
    return entries().anyMatch(this::isTheirs);
  }

  /** The part of the object that they declared. */
  public ObjectNode declared() {
    // A client-side apply also holds the defaults, so its own record says more.
    return lastApplied()
        .orElseGet(
            () ->
                (ObjectNode)
                    extract(
                        object,
                        union(entries().filter(this::isTheirs)),
                        union(entries().filter(entry -> !isTheirs(entry)))));
  }

  /**
   * A merge patch that gives the fields to another manager, whose next server-side apply then
   * removes those that it does not declare.
   */
  public ObjectNode handOverTo(String successor) {
    Map<Boolean, List<JsonNode>> moving =
        entries()
            .collect(
                Collectors.partitioningBy(
                    entry ->
                        isTheirs(entry)
                            || (entry.path("manager").asText().equals(successor)
                                && entry.path("operation").asText().equals("Apply"))));
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch
        .putObject("metadata")
        .<ObjectNode>set("resourceVersion", object.at("/metadata/resourceVersion"))
        .putArray("managedFields")
        .addAll(requireNonNull(moving.get(false)))
        .addObject()
        .put("manager", successor)
        .put("operation", "Apply")
        .put("apiVersion", object.path("apiVersion").asText())
        .put("fieldsType", "FieldsV1")
        .set("fieldsV1", union(requireNonNull(moving.get(true)).stream()));
    return patch;
  }

  private Stream<JsonNode> entries() {
    return object.at("/metadata/managedFields").valueStream();
  }

  private boolean isTheirs(JsonNode entry) {
    return managers.contains(entry.path("manager").asText()) && !entry.has("subresource");
  }

  private Optional<ObjectNode> lastApplied() {
    try {
      return Optional.ofNullable(
          Yaml.JSON.readTree(object.at(LAST_APPLIED).asText()) instanceof ObjectNode applied
              ? applied
              : null);
    } catch (JsonProcessingException editedByHand) {
      return Optional.empty();
    }
  }

  private static ObjectNode union(Stream<JsonNode> entries) {
    ObjectNode all = Yaml.JSON.createObjectNode();
    entries.forEach(entry -> add(all, entry.path("fieldsV1")));
    return all;
  }

  private static void add(ObjectNode to, JsonNode fields) {
    fields.forEachEntry((key, below) -> add(to.withObjectProperty(key), below));
  }

  /**
   * Keys are "f:" and a field's name, "k:" and an entry's keys, "v:" and a set's member, or "." for
   * the whole.
   */
  private static JsonNode extract(JsonNode value, JsonNode own, JsonNode others) {
    if (!value.isContainerNode() || (own.isEmpty() && others.isEmpty())) {
      return value.deepCopy();
    }
    if (value.isObject()) {
      ObjectNode part = Yaml.JSON.createObjectNode();
      value
          .propertyStream()
          .filter(field -> own.has("f:" + field.getKey()))
          .forEach(
              field ->
                  part.set(
                      field.getKey(),
                      extract(
                          field.getValue(),
                          own.path("f:" + field.getKey()),
                          others.path("f:" + field.getKey()))));
      return part;
    }
    ArrayNode part = Yaml.JSON.createArrayNode();
    value.forEach(
        entry ->
            own.propertyStream()
                .filter(key -> names(key.getKey(), entry))
                .findFirst()
                .ifPresent(
                    key -> part.add(extract(entry, key.getValue(), others.path(key.getKey())))));
    return part;
  }

  private static boolean names(String key, JsonNode entry) {
    return key.startsWith("k:")
        ? Uncheck.get(() -> Yaml.JSON.readTree(key.substring(2)))
            .propertyStream()
            .allMatch(field -> field.getValue().equals(entry.path(field.getKey())))
        : key.equals("v:" + entry);
  }
}
