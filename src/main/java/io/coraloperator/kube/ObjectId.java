package io.coraloperator.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;

/** One object in a target cluster. The namespace is ignored for a kind that has none. */
public record ObjectId(String apiVersion, String kind, String namespace, String name) {

  public static ObjectId of(JsonNode object, String defaultNamespace) {
    String namespace = object.at("/metadata/namespace").asText("");
    return new ObjectId(
        object.path("apiVersion").asText(),
        object.path("kind").asText(),
        namespace.isEmpty() ? defaultNamespace : namespace,
        object.at("/metadata/name").asText());
  }

  public static ObjectId of(Class<? extends HasMetadata> kind, String namespace, String name) {
    return new ObjectId(
        HasMetadata.getApiVersion(kind), HasMetadata.getKind(kind), namespace, name);
  }

  ObjectId named(String other) {
    return new ObjectId(apiVersion, kind, namespace, other);
  }
}
