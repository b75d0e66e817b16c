package io.coraloperator.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * An object as it was read.
 *
 * @param subresource what reads and writes go through: "scale", "status", or empty for none
 */
public record ApiObject(Kind kind, String subresource, ObjectNode json) {

  public String namespace() {
    return json.at("/metadata/namespace").asText();
  }

  public String name() {
    return json.at("/metadata/name").asText();
  }

  public String uid() {
    return json.at("/metadata/uid").asText();
  }

  public JsonNode at(String pointer) {
    return json.at(pointer);
  }

  public Optional<String> annotation(String key) {
    return Optional.ofNullable(json.at("/metadata/annotations").get(key)).map(JsonNode::asText);
  }

  /** Empty text if it has no such label. */
  public String label(String key) {
    return json.at("/metadata/labels").path(key).asText();
  }

  /** An absent count is zero, as the API server leaves zeros out. */
  public int replicas() {
    return json.at("/spec/replicas").asInt();
  }

  /** Whether its condition of this type is true. */
  public boolean is(String condition) {
    return json.at("/status/conditions")
        .valueStream()
        .anyMatch(
            found ->
                found.path("type").asText().equals(condition)
                    && found.path("status").asText().equals("True"));
  }

  public Optional<Instant> deletedAt() {
    return Optional.ofNullable(json.at("/metadata/deletionTimestamp").textValue())
        .map(Instant::parse);
  }

  /** The field managers that own a field, such as /f:spec/f:metrics, the latest writer first. */
  public List<String> managersOf(String field) {
    return json.at("/metadata/managedFields")
        .valueStream()
        .filter(entry -> !entry.path("fieldsV1").at(field).isMissingNode())
        .sorted(Comparator.comparing((JsonNode entry) -> entry.path("time").asText()).reversed())
        .map(entry -> entry.path("manager").asText())
        .toList();
  }

  public ApiObject through(String otherSubresource) {
    return new ApiObject(kind, otherSubresource, json);
  }

  @Override
  public String toString() {
    return kind.name() + " " + (namespace().isEmpty() ? "" : namespace() + "/") + name();
  }
}
