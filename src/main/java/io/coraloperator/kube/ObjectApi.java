package io.coraloperator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Requests for a target's objects of any kind. */
final class ObjectApi {
  private record Type(String apiVersion, String kind) {}

  private final Supplier<Target> target;
  private final Map<Type, Optional<ResourceDefinitionContext>> types = new ConcurrentHashMap<>();

  ObjectApi(Supplier<Target> target) {
    this.target = target;
  }

  /** The same object in one spelling: without a namespace if its kind has none. */
  ObjectId canonical(ObjectId id) {
    return type(id).filter(ResourceDefinitionContext::isNamespaceScoped).isPresent()
        ? id
        : new ObjectId(id.apiVersion(), id.kind(), "", id.name());
  }

  Optional<ObjectNode> read(ObjectId id) {
    return fetch(id, "/" + encode(id.name()));
  }

  /** The objects with these labels, of the kind and namespace of {@code like}. */
  List<ObjectNode> list(ObjectId like, Map<String, String> labels) {
    String selector = labels.entrySet().stream().map(Object::toString).collect(joining(","));
    return fetch(like, "?labelSelector=" + encode(selector)).stream()
        .flatMap(list -> list.path("items").valueStream())
        .map(
            item ->
                ((ObjectNode) item).put("apiVersion", like.apiVersion()).put("kind", like.kind()))
        .toList();
  }

  void write(ObjectId id, Consumer<Resource<GenericKubernetesResource>> change) {
    ResourceDefinitionContext type =
        type(id)
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.CLUSTER_REJECTED,
                        "The cluster does not serve the kind %s of %s. Install its CRD."
                            .formatted(id.kind(), id.apiVersion())));
    // Given an item, the client patches without first getting the object, which may not exist.
    var item = new GenericKubernetesResource();
    item.setApiVersion(id.apiVersion());
    item.setKind(id.kind());
    item.setMetadata(
        new ObjectMetaBuilder()
            .withName(id.name())
            .withNamespace(type.isNamespaceScoped() ? id.namespace() : null)
            .build());
    target.get().run(api -> change.accept(api.genericKubernetesResources(type).resource(item)));
  }

  void forgetTypes() {
    types.clear();
  }

  /** Straight to a tree: the client's own generic objects would be a second copy. */
  private Optional<ObjectNode> fetch(ObjectId id, String suffix) {
    return type(id)
        .map(type -> collection(type, id) + suffix)
        .flatMap(path -> new JsonReads(target.get()).get(path))
        .map(ObjectNode.class::cast);
  }

  private static String collection(ResourceDefinitionContext type, ObjectId id) {
    String group = id.apiVersion().contains("/") ? "/apis/" : "/api/";
    String scope = type.isNamespaceScoped() ? "/namespaces/" + encode(id.namespace()) : "";
    return group + id.apiVersion() + scope + "/" + type.getPlural();
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private Optional<ResourceDefinitionContext> type(ObjectId id) {
    return types.computeIfAbsent(
        new Type(id.apiVersion(), id.kind()),
        type -> target.get().call(api -> builtIn(api, type).or(() -> discovered(api, type))));
  }

  private static Optional<ResourceDefinitionContext> builtIn(KubernetesClient api, Type type) {
    return Optional.ofNullable(
            api.getKubernetesSerialization()
                .getRegisteredKubernetesResource(type.apiVersion(), type.kind()))
        .filter(HasMetadata.class::isAssignableFrom)
        .map(ResourceDefinitionContext::fromResourceType);
  }

  private static Optional<ResourceDefinitionContext> discovered(KubernetesClient api, Type type) {
    return Stream.ofNullable(api.getApiResources(type.apiVersion()))
        .map(APIResourceList::getResources)
        .flatMap(List::stream)
        .filter(served -> served.getKind().equals(type.kind()) && !served.getName().contains("/"))
        .findFirst()
        .map(served -> ResourceDefinitionContext.fromApiResource(type.apiVersion(), served));
  }
}
