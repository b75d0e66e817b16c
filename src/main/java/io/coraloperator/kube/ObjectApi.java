package io.coraloperator.kube;

import static io.coraloperator.kube.Kind.encode;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.utils.ApiVersionUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The client for a target's objects of any kind, as plain JSON. A kind that the target does not
 * serve has no objects. It remembers kinds only; {@link LiveObjects} remembers objects.
 */
public final class ObjectApi {
  private static final int PAGE_SIZE = 200;
  private static final Pattern DNS_NAME = Pattern.compile("[a-z0-9]([-a-z0-9.]*[a-z0-9])?");

  private final Supplier<Target> target;
  private final Map<String, Optional<Kind>> byVersion = new ConcurrentHashMap<>();
  private final Map<String, Optional<Kind>> byGroup = new ConcurrentHashMap<>();

  private final Map<String, Optional<ObjectNode>> discovery = new ConcurrentHashMap<>();

  public ObjectApi(Supplier<Target> target) {
    this.target = target;
  }

  /** The kind in this version. One that Kubernetes itself defines costs no request. */
  Optional<Kind> kind(String apiVersion, String name) {
    return byVersion.computeIfAbsent(
        apiVersion + "/" + name, _ -> builtIn(apiVersion, name).or(() -> served(apiVersion, name)));
  }

  /** The kind, in the version that the cluster prefers. */
  public Optional<Kind> discover(String group, String name) {
    return byGroup.computeIfAbsent(
        group + "/" + name,
        _ ->
            read(group.isEmpty() ? "/api" : "/apis/" + group).stream()
                .flatMap(found -> found.path("versions").valueStream())
                .map(version -> version.isTextual() ? version : version.path("groupVersion"))
                .flatMap(apiVersion -> served(apiVersion.asText(), name).stream())
                .findFirst());
  }

  /** The same as {@link #kind}, but it always asks, since Kubernetes drops kinds of its own too. */
  boolean serves(String apiVersion, String name) {
    return served(apiVersion, name).isPresent();
  }

  void forgetKinds() {
    discovery.clear();
    byVersion.clear();
    byGroup.clear();
  }

  /** The namespace is empty for a kind that has none. */
  public Optional<ApiObject> get(Kind kind, String namespace, String name) {
    return get(kind, namespace, name, "");
  }

  /** The scale of any workload, if the workload exists and has one. */
  public Optional<ApiObject> scale(String group, String kind, String namespace, String name) {
    return named(group, kind, namespace, name, "scale");
  }

  /** A namespaced object that a record or a reference names, in whatever version is served. */
  public Optional<ApiObject> named(ObjectId id) {
    return named(id.group(), id.kind(), id.namespace(), id.name(), "");
  }

  private Optional<ApiObject> named(
      String group, String kind, String namespace, String name, String subresource) {
    // Anyone may have written these, and they go into a path.
    if (!isName(namespace) || !isName(name) || !(group.isEmpty() || isName(group))) {
      return Optional.empty();
    }
    return discover(group, kind)
        .flatMap(found -> get(found, found.namespaced() ? namespace : "", name, subresource));
  }

  /** Empty once the object is gone, even if another has its name. */
  public Optional<ApiObject> refresh(ApiObject object) {
    return get(object.kind(), object.namespace(), object.name(), object.subresource())
        .filter(fresh -> fresh.uid().equals(object.uid()));
  }

  public List<ApiObject> list(String group, String kind, Predicate<ApiObject> keep) {
    return discover(group, kind).map(found -> list(found, keep)).orElse(List.of());
  }

  public List<ApiObject> list(Kind kind, Predicate<ApiObject> keep) {
    return list(kind, "", "", keep);
  }

  /**
   * Reads page by page and holds only what is kept, since a cluster can be large. An empty
   * namespace stands for all.
   */
  public List<ApiObject> list(
      Kind kind, String namespace, String labelSelector, Predicate<ApiObject> keep) {
    return pages(kind, namespace, "labelSelector=" + encode(labelSelector), keep);
  }

  /** The objects that a field selector matches. */
  public List<ApiObject> listWhere(Kind kind, String namespace, String fieldSelector) {
    return pages(kind, namespace, "fieldSelector=" + encode(fieldSelector), _ -> true);
  }

  /** Whether any object has these labels. */
  public boolean any(Kind kind, String labelSelector) {
    return read(kind.path("") + "?limit=1&labelSelector=" + encode(labelSelector))
        .filter(page -> !page.path("items").isEmpty())
        .isPresent();
  }

  /** How many there are, as the API server estimates it. */
  public int count(Kind kind) {
    return read(kind.path("") + "?limit=1")
        .map(page -> page.path("items").size() + page.at("/metadata/remainingItemCount").asInt())
        .orElse(0);
  }

  private List<ApiObject> pages(
      Kind kind, String namespace, String selector, Predicate<ApiObject> keep) {
    List<ApiObject> kept = new ArrayList<>();
    String query = "?limit=" + PAGE_SIZE + "&" + selector;
    String next = "";
    do {
      ObjectNode page =
          read(kind.path(namespace) + query + "&continue=" + encode(next))
              .orElseGet(Yaml.JSON::createObjectNode);
      page.path("items")
          .valueStream()
          .map(item -> listed(kind, item))
          .filter(keep)
          .forEach(kept::add);
      next = page.at("/metadata/continue").asText();
    } while (!next.isEmpty());
    return kept;
  }

  /** A JSON merge patch. */
  public void patch(ApiObject object, String patch) {
    write(
        object.kind(),
        object.namespace(),
        object.name(),
        resource ->
            resource
                .subresource(object.subresource().isEmpty() ? null : object.subresource())
                .patch(PatchContext.of(PatchType.JSON_MERGE), patch));
  }

  /** Deletes this very object, and never a newer one of the same name. */
  public void delete(ApiObject object) {
    ObjectNode options = Yaml.JSON.createObjectNode();
    options.putObject("preconditions").put("uid", object.uid());
    String path = object.kind().path(object.namespace(), object.name());
    target.get().run(api -> api.raw(path, "DELETE", options.toString()));
  }

  /** Sends the object as YAML, which the API server reads as helm would, and gives the result. */
  ObjectNode send(Kind kind, String namespace, String name, ObjectWrite write, boolean dryRun) {
    String query = "?fieldManager=" + encode(write.manager()) + (dryRun ? "&dryRun=All" : "");
    String path = kind.path(namespace, name) + query;
    String yaml = Yaml.write(write.object());
    return parse(
        path,
        switch (write.way()) {
          case APPLY ->
              target
                  .get()
                  .send("PATCH", path + "&force=true", "application/apply-patch+yaml", yaml);
          case CREATE ->
              target.get().send("POST", kind.path(namespace) + query, "application/yaml", yaml);
          case REPLACE -> target.get().send("PUT", path, "application/yaml", yaml);
        });
  }

  /** Each group and version that the cluster serves. */
  public List<String> apiVersions() {
    return read("/apis").stream()
        .flatMap(all -> all.path("groups").valueStream())
        .flatMap(group -> group.path("versions").valueStream())
        .map(version -> version.path("groupVersion").asText())
        .toList();
  }

  public String kubernetesVersion() {
    return read("/version").map(version -> version.path("gitVersion").asText()).orElse("");
  }

  void write(
      Kind kind,
      String namespace,
      String name,
      Consumer<Resource<GenericKubernetesResource>> change) {
    var definition =
        new ResourceDefinitionContext.Builder()
            .withGroup(ApiVersionUtil.trimGroupOrNull(kind.apiVersion()))
            .withVersion(ApiVersionUtil.trimVersion(kind.apiVersion()))
            .withPlural(kind.plural())
            .withKind(kind.name())
            .withNamespaced(kind.namespaced())
            .build();
    // Given an item, the client patches without first getting the object, which may not exist.
    var item = new GenericKubernetesResource();
    item.setApiVersion(kind.apiVersion());
    item.setKind(kind.name());
    item.setMetadata(
        new ObjectMetaBuilder()
            .withName(name)
            .withNamespace(kind.namespaced() ? namespace : null)
            .build());
    target
        .get()
        .run(api -> change.accept(api.genericKubernetesResources(definition).resource(item)));
  }

  private Optional<ApiObject> get(Kind kind, String namespace, String name, String subresource) {
    return read(kind.path(namespace, name) + (subresource.isEmpty() ? "" : "/" + subresource))
        .map(json -> new ApiObject(kind, subresource, json));
  }

  /** The items of a list do not say what they are. */
  private static ApiObject listed(Kind kind, JsonNode item) {
    return new ApiObject(
        kind,
        "",
        ((ObjectNode) item).put("apiVersion", kind.apiVersion()).put("kind", kind.name()));
  }

  private Optional<Kind> builtIn(String apiVersion, String name) {
    return target
        .get()
        .find(
            api ->
                api.getKubernetesSerialization().getRegisteredKubernetesResource(apiVersion, name))
        .filter(HasMetadata.class::isAssignableFrom)
        .map(Kind::of);
  }

  private Optional<Kind> served(String apiVersion, String name) {
    return discovery.computeIfAbsent(Kind.root(apiVersion), this::read).stream()
        .flatMap(found -> found.path("resources").valueStream())
        .filter(resource -> resource.path("kind").asText().equals(name))
        .map(
            resource ->
                new Kind(
                    apiVersion,
                    name,
                    resource.path("name").asText(),
                    resource.path("namespaced").asBoolean()))
        // Subresources are listed too, as "deployments/status".
        .filter(kind -> !kind.plural().contains("/"))
        .findFirst();
  }

  /** Straight to a tree: the client's own generic objects would be a second copy. */
  private Optional<ObjectNode> read(String path) {
    return target.get().find(api -> api.raw(path)).map(body -> parse(path, body));
  }

  /** An answer that cannot be read must not pass for an empty list. */
  private static ObjectNode parse(String path, String body) {
    try {
      if (Yaml.JSON.readTree(body) instanceof ObjectNode object) {
        return object;
      }
    } catch (JsonProcessingException reportedBelow) {
      // A proxy's page says nothing of use.
    }
    throw new Problem(
        Reason.CLUSTER_UNREACHABLE,
        "The answer to GET %s is not Kubernetes JSON. Check any proxy in front of the API server."
            .formatted(path.replaceFirst("[?].*", "")));
  }

  private static boolean isName(String text) {
    return DNS_NAME.matcher(text).matches();
  }
}
