package io.coraloperator.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Set;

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

  /** Empty for the core group. */
  public String group() {
    return apiVersion.contains("/") ? apiVersion.substring(0, apiVersion.indexOf('/')) : "";
  }

  /** Whether it keeps pods running from a template. */
  public boolean isWorkload() {
    return group().equals("apps")
        && Set.of("Deployment", "DaemonSet", "StatefulSet").contains(kind);
  }

  /** Equal for one object in any version of its API. */
  public ObjectId inAnyVersion() {
    return new ObjectId(group(), kind, namespace, name);
  }

  ObjectId named(String other) {
    return new ObjectId(apiVersion, kind, namespace, other);
  }
}
