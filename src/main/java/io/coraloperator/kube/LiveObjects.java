package io.coraloperator.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.kube.diff.DryRun;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A target's objects of any kind, each read once in a reconcile. */
public final class LiveObjects {
  private final Supplier<Target> target;
  private final ObjectApi api;
  private final Map<ObjectId, Optional<ObjectNode>> seen = new ConcurrentHashMap<>();
  private CompletableFuture<Void> readingAhead = CompletableFuture.completedFuture(null);

  public LiveObjects(Supplier<Target> target) {
    this.target = target;
    this.api = new ObjectApi(target);
  }

  public Optional<ObjectNode> get(ObjectId id) {
    ObjectId key = canonical(id);
    Optional<ObjectNode> known = seen.get(key);
    if (known == null) {
      known = read(id);
      seen.put(key, known);
    }
    return known;
  }

  public <T extends HasMetadata> Optional<T> get(Class<T> kind, String namespace, String name) {
    return get(ObjectId.of(kind, namespace, name))
        .map(
            object ->
                target
                    .get()
                    .call(
                        client -> client.getKubernetesSerialization().convertValue(object, kind)));
  }

  /**
   * The objects of a kind, in any namespace, that match and are worth keeping. Always read anew.
   */
  public List<JsonNode> list(
      Class<? extends HasMetadata> kind, String labelSelector, Predicate<JsonNode> keep) {
    return api.list(Kind.of(kind), "", labelSelector, object -> keep.test(object.json())).stream()
        .<JsonNode>map(ApiObject::json)
        .toList();
  }

  /** Reads these declared objects in the background, while the reconcile is busy with its cloud. */
  public void readAhead(Supplier<Map<ObjectId, ObjectNode>> declared) {
    readingAhead =
        CompletableFuture.runAsync(() -> readTogether(declared.get()), Thread::startVirtualThread)
            // The step that needs an object reads it again, and reports the failure.
            .exceptionally(_ -> null);
  }

  public void awaitReadAhead() {
    readingAhead.join();
  }

  /** True once any of these objects differs from what this reconcile has seen of it. */
  public BooleanSupplier moved(List<ObjectId> ids) {
    List<Optional<JsonNode>> versions = ids.stream().map(id -> version(get(id))).toList();
    return () -> !ids.stream().map(id -> version(read(id))).toList().equals(versions);
  }

  /** Server-side apply, taking the fields from whoever holds them. */
  public void apply(ObjectId id, ObjectNode object, String fieldManager) {
    write(id, new ObjectWrite(ObjectWrite.Way.APPLY, object, fieldManager));
  }

  /**
   * By server-side apply where that takes the object, so that a later one can remove its fields.
   */
  public void create(ObjectId id, ObjectNode object, String fieldManager) {
    try {
      apply(id, object, fieldManager);
    } catch (Problem refusal) {
      if (!DryRun.isUntypable(refusal.getMessage())) {
        throw refusal;
      }
      write(id, new ObjectWrite(ObjectWrite.Way.CREATE, object, fieldManager));
    }
  }

  public void write(ObjectId id, ObjectWrite write) {
    awaitReadAhead();
    seen.remove(canonical(id));
    var _ = api.send(requireKind(id), canonical(id).namespace(), id.name(), write, false);
  }

  /** The object as it would be after the write, with defaults and admission. Nothing is stored. */
  public ObjectNode dryRun(ObjectId id, ObjectWrite write) {
    return api.send(requireKind(id), canonical(id).namespace(), id.name(), write, true);
  }

  public boolean serves(ObjectId id) {
    return api.serves(id.apiVersion(), id.kind());
  }

  /** For lists, which are always read anew. */
  public ObjectApi api() {
    return api;
  }

  /** The API server's address. */
  public String endpoint() {
    return target.get().access().endpoint();
  }

  /** A JSON merge patch. */
  public void patch(ObjectId id, ObjectNode patch) {
    change(id, resource -> resource.patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
  }

  /** Sets an annotation. An empty value removes it. */
  public void annotate(ObjectId id, String name, String value) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch.withObject("/metadata/annotations").put(name, value.isEmpty() ? null : value);
    patch(id, patch);
  }

  public void delete(ObjectId id) {
    change(id, Resource::delete);
  }

  /** Makes every next use read again, after helm has been at work. */
  public void forget() {
    awaitReadAhead();
    seen.clear();
    api.forgetKinds();
  }

  /** For example "Deployment zoorik-agent/zoorik-agent". */
  public String describe(ObjectId id) {
    String namespace = canonical(id).namespace();
    return id.kind() + " " + (namespace.isEmpty() ? "" : namespace + "/") + id.name();
  }

  /** Objects of one kind and namespace come in one list. Any that it misses is read alone. */
  private void readTogether(Map<ObjectId, ObjectNode> declared) {
    Map<ObjectId, List<ObjectId>> collections =
        declared.keySet().stream()
            .filter(id -> !seen.containsKey(canonical(id)))
            .collect(Collectors.groupingBy(id -> canonical(id.named(""))));
    collections.forEach(
        (collection, ids) -> {
          // The labels that they share keep everyone else's objects out of the list.
          Map<String, String> shared = sharedLabels(ids.stream().map(declared::get).toList());
          if (ids.size() > 1 && !shared.isEmpty()) {
            String selector =
                shared.entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
            kind(collection).stream()
                .flatMap(
                    kind -> api.list(kind, collection.namespace(), selector, _ -> true).stream())
                .forEach(
                    item ->
                        seen.putIfAbsent(collection.named(item.name()), Optional.of(item.json())));
          }
          ids.forEach(this::get);
        });
  }

  private static Map<String, String> sharedLabels(List<ObjectNode> objects) {
    List<JsonNode> labels = objects.stream().map(object -> object.at("/metadata/labels")).toList();
    return labels
        .getFirst()
        .propertyStream()
        .filter(
            label ->
                labels.stream()
                    .allMatch(other -> other.path(label.getKey()).equals(label.getValue())))
        .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asText()));
  }

  private static Optional<JsonNode> version(Optional<ObjectNode> object) {
    return object.map(found -> found.at("/metadata/resourceVersion"));
  }

  private void change(ObjectId id, Consumer<Resource<GenericKubernetesResource>> change) {
    awaitReadAhead();
    seen.remove(canonical(id));
    api.write(requireKind(id), id.namespace(), id.name(), change);
  }

  private Kind requireKind(ObjectId id) {
    return kind(id)
        .orElseThrow(
            () ->
                new Problem(
                    Reason.CLUSTER_REJECTED,
                    "The cluster does not serve the kind %s of %s. Install its CRD."
                        .formatted(id.kind(), id.apiVersion())));
  }

  private Optional<ObjectNode> read(ObjectId id) {
    return kind(id)
        .flatMap(kind -> api.get(kind, canonical(id).namespace(), id.name()))
        .map(ApiObject::json);
  }

  /** The same object in one spelling: without a namespace if its kind has none. */
  private ObjectId canonical(ObjectId id) {
    return kind(id).filter(Kind::namespaced).isPresent()
        ? id
        : new ObjectId(id.apiVersion(), id.kind(), "", id.name());
  }

  private Optional<Kind> kind(ObjectId id) {
    return api.kind(id.apiVersion(), id.kind());
  }
}
