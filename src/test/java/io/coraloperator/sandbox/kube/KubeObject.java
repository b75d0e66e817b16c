package io.coraloperator.sandbox.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.coraloperator.sandbox.http.Json;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One object of any kind in a cluster. Every read is live. */
public final class KubeObject {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final String MERGE_PATCH = "application/merge-patch+json";

  private final ApiServer server;
  private final String kind;
  private final String namespace;
  private final String name;
  private final String path;

  /** Names an object, which need not exist. A cluster-scoped kind ignores the namespace. */
  public KubeObject(
      ApiServer server, String apiVersion, String kind, String namespace, String name) {
    this.server = server;
    this.kind = kind;
    this.name = name;
    var group = (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion;
    var resource =
        server
            .get(group)
            .path("resources")
            .valueStream()
            .filter(it -> it.path("kind").asText().equals(kind))
            .filter(it -> !it.path("name").asText().contains("/"))
            .findFirst()
            .orElseThrow(() -> new KubernetesClientException("No kind " + kind, 404, null));
    this.namespace = resource.path("namespaced").asBoolean() ? namespace : "";
    var scope = this.namespace.isEmpty() ? "" : "/namespaces/" + namespace;
    path = group + scope + "/" + resource.path("name").asText() + "/" + name.replace(" ", "%20");
  }

  public static List<JsonNode> documents(String yaml) {
    try (var documents =
        YAML.readerFor(JsonNode.class).<JsonNode>readValues(YAML.createParser(yaml))) {
      return documents.readAll().stream().filter(it -> it != null && it.isObject()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static KubeObject apply(
      ApiServer server, String fieldManager, String namespace, JsonNode document) {
    var object =
        new KubeObject(
            server,
            document.path("apiVersion").asText(),
            document.path("kind").asText(),
            document.at("/metadata/namespace").asText(namespace),
            document.at("/metadata/name").asText());
    Refusals.compare(
        object,
        _ -> document,
        () ->
            server.send(
                "PATCH",
                object.path + "?fieldValidation=Strict&force=true&fieldManager=" + fieldManager,
                "application/apply-patch+yaml",
                document));
    return object;
  }

  public String name() {
    return name;
  }

  public String namespace() {
    return namespace;
  }

  public JsonNode get() {
    return server.get(path);
  }

  public Optional<JsonNode> find() {
    try {
      return Optional.of(get());
    } catch (KubernetesClientException e) {
      if (e.getCode() == 404) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public boolean exists() {
    return find().isPresent();
  }

  /** The value at a JSON pointer such as /spec/replicas; a missing node if there is none. */
  public JsonNode at(String pointer) {
    return get().at(pointer);
  }

  public JsonNode status() {
    return at("/status");
  }

  public List<Condition> conditions() {
    return conditions(get());
  }

  public static List<Condition> conditions(JsonNode object) {
    return object
        .at("/status/conditions")
        .valueStream()
        .map(it -> Json.MAPPER.convertValue(it, Condition.class))
        .toList();
  }

  public Optional<Condition> condition(String type) {
    return conditions().stream().filter(it -> it.getType().equals(type)).findFirst();
  }

  public List<String> finalizers() {
    return at("/metadata/finalizers").valueStream().map(JsonNode::asText).toList();
  }

  /** Its events, which outlast it. */
  public List<Event> events() {
    return server
        .client()
        .v1()
        .events()
        .inNamespace(namespace.isEmpty() ? "default" : namespace)
        .withFields(Map.of("involvedObject.kind", kind, "involvedObject.name", name))
        .list()
        .getItems();
  }

  /** Merges the YAML into the object, as in {@code edit("spec: {mode: Plan, agent: null}")}. */
  public KubeObject edit(String yaml) {
    return editAs("kubectl-edit", yaml);
  }

  public KubeObject editAs(String fieldManager, String yaml) {
    return merge(path + "?fieldValidation=Strict&fieldManager=" + fieldManager, yaml);
  }

  /** Merges into the status subresource, as in {@code editStatus("status: null")}. */
  public KubeObject editStatus(String yaml) {
    return merge(path + "/status?fieldValidation=Strict", yaml);
  }

  public KubeObject annotate(String key, String value) {
    return edit(
        Json.tree(Map.of("metadata", Map.of("annotations", Map.of(key, value)))).toString());
  }

  /** Lets the operator start its removal at once, whatever else is being removed. */
  public KubeObject confirmRemoval() {
    return annotate("coral-operator.io/confirm-removal", "true");
  }

  /** Asks for its deletion, and does not wait. One of the operator's kinds is confirmed first. */
  public void delete() {
    if (isCoral() && !namespace.isEmpty()) {
      confirmRemoval();
    }
    deleteUnconfirmed();
  }

  /** A plain deletion, as a prune makes it. */
  public void deleteUnconfirmed() {
    server.send(server.request(path).DELETE());
  }

  boolean isCoral() {
    return path.startsWith("/apis/coral-operator.io/");
  }

  private KubeObject merge(String pathAndQuery, String yaml) {
    var patch = documents(yaml).getFirst();
    Refusals.compare(
        this,
        live -> LightCluster.patched(live.deepCopy(), patch),
        () -> server.send("PATCH", pathAndQuery, MERGE_PATCH, patch));
    return this;
  }

  @Override
  public String toString() {
    return kind + " " + (namespace.isEmpty() ? name : namespace + "/" + name);
  }
}
