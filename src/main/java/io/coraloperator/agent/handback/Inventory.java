package io.coraloperator.agent.handback;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.JsonReads;
import io.coraloperator.kube.Target;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The objects of a target cluster, as plain JSON. A kind that it does not serve has none. */
final class Inventory {
  private final Supplier<Target> target;
  private final Map<String, Optional<Kind>> discovered = new ConcurrentHashMap<>();

  Inventory(Supplier<Target> target) {
    this.target = target;
  }

  /** The kind, in the version that the cluster prefers. */
  Optional<Kind> discover(String group, String name) {
    return discovered.computeIfAbsent(
        group + "/" + name,
        _ ->
            read(Kind.root(group)).stream()
                .flatMap(found -> found.path("versions").valueStream())
                .map(version -> version.isTextual() ? version : version.path("version"))
                .flatMap(version -> discover(group, version.asText(), name).stream())
                .findFirst());
  }

  private Optional<Kind> discover(String group, String version, String name) {
    return read(Kind.root(group) + "/" + version).stream()
        .flatMap(found -> found.path("resources").valueStream())
        .filter(resource -> resource.path("kind").asText().equals(name))
        .map(resource -> resource.path("name").asText())
        .filter(plural -> !plural.contains("/"))
        .findFirst()
        .map(plural -> new Kind(group, version, plural, name));
  }

  Optional<Item> get(Kind kind, String namespace, String name) {
    return get(kind, namespace, name, "");
  }

  /** The scale of any workload, if the workload exists and has one. */
  Optional<Item> scale(String group, String kind, String namespace, String name) {
    if (!Kind.isName(namespace) || !Kind.isName(name) || !(group.isEmpty() || Kind.isName(group))) {
      return Optional.empty();
    }
    return discover(group, kind).flatMap(found -> get(found, namespace, name, "scale"));
  }

  Optional<Item> refresh(Item item) {
    return get(item.kind(), item.namespace(), item.name(), item.subresource())
        .filter(fresh -> fresh.uid().equals(item.uid()));
  }

  List<Item> list(String group, String kind, Predicate<Item> keep) {
    return discover(group, kind).map(found -> list(found, keep)).orElse(List.of());
  }

  List<Item> list(Kind kind, Predicate<Item> keep) {
    return list(kind, "", "", keep);
  }

  List<Item> list(Kind kind, String namespace, String labelSelector, Predicate<Item> keep) {
    return new JsonReads(target.get())
            .list(kind.path(namespace), labelSelector, json -> keep.test(new Item(kind, "", json)))
            .stream()
            .map(json -> new Item(kind, "", json))
            .toList();
  }

  void patch(Item item, String mergePatch) {
    Kind kind = item.kind();
    var context =
        new ResourceDefinitionContext.Builder()
            .withGroup(kind.group())
            .withVersion(kind.version())
            .withPlural(kind.plural())
            .withKind(kind.name())
            .withNamespaced(!item.namespace().isEmpty())
            .build();
    // Given the object, the client does not read it once more before patching.
    var named = new GenericKubernetesResource();
    named.setMetadata(new ObjectMetaBuilder().withName(item.name()).build());
    target
        .get()
        .run(
            api ->
                api.genericKubernetesResources(context)
                    .inNamespace(item.namespace().isEmpty() ? "default" : item.namespace())
                    .resource(named)
                    .subresource(item.subresource().isEmpty() ? null : item.subresource())
                    .patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch));
  }

  /** Deletes this very object, and never a newer one of the same name. */
  void delete(Item item) {
    String options = Records.tree(Map.of("preconditions", Map.of("uid", item.uid()))).toString();
    target
        .get()
        .run(api -> api.raw(path(item.kind(), item.namespace(), item.name()), "DELETE", options));
  }

  private Optional<Item> get(Kind kind, String namespace, String name, String subresource) {
    return read(path(kind, namespace, name) + (subresource.isEmpty() ? "" : "/" + subresource))
        .map(json -> new Item(kind, subresource, json));
  }

  private Optional<JsonNode> read(String path) {
    return new JsonReads(target.get()).get(path);
  }

  private static String path(Kind kind, String namespace, String name) {
    return kind.path(namespace) + "/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }
}
