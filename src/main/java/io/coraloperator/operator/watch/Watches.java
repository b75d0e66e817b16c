package io.coraloperator.operator.watch;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.operator.ReconcileContext;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.AnyNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import jakarta.annotation.PostConstruct;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** The watches on the management cluster that all kinds share. */
@Singleton
public final class Watches {
  /** Secrets can be a megabyte each, so they are listed a few at a time. */
  private static final long PAGE = 100;

  private final KubernetesClient management;
  private final Wakeups wakeups;
  private final List<SharedIndexInformer<? extends HasMetadata>> informers =
      new CopyOnWriteArrayList<>();

  public final Optional<String> shardSelector;

  /** Empty for all. */
  public final Set<String> namespaces;

  Watches(
      KubernetesClient management,
      Wakeups wakeups,
      @ConfigProperty(name = "coral.shard-selector") Optional<String> shardSelector,
      @ConfigProperty(name = "coral.namespaces") Optional<List<String>> namespaces) {
    this.namespaces =
        namespaces.stream()
            .flatMap(List::stream)
            .map(String::strip)
            .filter(name -> !name.isEmpty())
            .collect(Collectors.toUnmodifiableSet());
    this.shardSelector = shardSelector;
    this.management = management;
    this.wakeups = wakeups;
  }

  @PostConstruct
  void watchInputs() {
    inWatchedNamespaces(management.secrets())
        .forEach(
            secrets ->
                watchNames(
                    Secret.class,
                    secrets
                        .withoutField("type", "helm.sh/release.v1")
                        .withLimit(PAGE)
                        .runnableInformer(0)));
    inWatchedNamespaces(management.configMaps())
        .forEach(
            configMaps ->
                watchNames(ConfigMap.class, configMaps.withLimit(PAGE).runnableInformer(0)));
  }

  private <T, L> Stream<AnyNamespaceOperation<T, L, Resource<T>>> inWatchedNamespaces(
      MixedOperation<T, L, Resource<T>> kind) {
    return namespaces.isEmpty()
        ? Stream.of(kind.inAnyNamespace())
        : namespaces.stream().map(kind::inNamespace);
  }

  public List<SharedIndexInformer<? extends HasMetadata>> informers() {
    return List.copyOf(informers);
  }

  private boolean isWatched(HasMetadata object) {
    String namespace = object.getMetadata().getNamespace();
    return namespace == null || namespaces.isEmpty() || namespaces.contains(namespace);
  }

  /** Starts to keep every object of a kind, found by the keys that {@code keysOf} gives it. */
  public <T extends HasMetadata> ResourceCache<T> cache(
      Class<T> kind, Function<T, List<String>> keysOf) {
    // Quarkus registers only the built-in kinds; without this, watch events arrive untyped.
    management.getKubernetesSerialization().registerKubernetesResource(kind);
    return cache(
        kind,
        management.resources(kind).inAnyNamespace().withLimit(PAGE).runnableInformer(0),
        keysOf);
  }

  /** The same for the objects of this operator's shard; empty when it runs them all. */
  public <T extends HasMetadata> Optional<ResourceCache<T>> shard(
      Class<T> kind, Function<T, List<String>> keysOf) {
    management.getKubernetesSerialization().registerKubernetesResource(kind);
    return shardSelector.map(
        selector ->
            cache(
                kind,
                management
                    .resources(kind)
                    .inAnyNamespace()
                    .withLabelSelector(selector)
                    .withLimit(PAGE)
                    .runnableInformer(0),
                keysOf));
  }

  private <T extends HasMetadata> ResourceCache<T> cache(
      Class<T> kind, SharedIndexInformer<T> informer, Function<T, List<String>> ownKeys) {
    // One watch for all namespaces keeps events in order. With no keys, an object is never found.
    Function<T, List<String>> keysOf =
        object ->
            isWatched(object)
                ? ownKeys.apply(object)
                : ownKeys.apply(object).stream().filter(ResourceCache::findsEverywhere).toList();
    informer.addIndexers(Map.of(ResourceCache.INDEX, keysOf));
    // A status write alone wakes nobody, or two claimants would wake each other for ever.
    run(
        informer,
        kind,
        keysOf,
        object ->
            Arrays.asList(
                object.getMetadata().getUid(),
                object.getMetadata().getGeneration(),
                object.getFinalizers().isEmpty(),
                keysOf.apply(object)));
    return new ResourceCache<>(kind, informer);
  }

  /**
   * Wakes those who listen to one of an object's signals when its value changes, and nobody else.
   */
  public <T extends HasMetadata> void signal(
      ResourceCache<T> cache, Function<T, Map<String, Object>> signalsOf) {
    cache.onChange(
        (before, after) -> {
          Map<String, Object> old = before.map(signalsOf).orElse(Map.of());
          Map<String, Object> now = after.map(signalsOf).orElse(Map.of());
          Stream.concat(old.keySet().stream(), now.keySet().stream())
              .distinct()
              .filter(key -> !Objects.equals(old.get(key), now.get(key)))
              .forEach(key -> wakeups.publish(cache.topic(key), ""));
        });
  }

  /**
   * The resource version of a Secret or ConfigMap, as the watch has it. The reconcile's resource is
   * woken when it changes.
   */
  public Optional<String> versionOf(
      Class<? extends HasMetadata> kind, String namespace, String name, ReconcileContext context) {
    context.dependOn(new Wakeups.Topic(kind, namespace + "/" + name));
    return informers.stream()
        .filter(informer -> informer.getApiTypeClass() == kind)
        .flatMap(
            informer -> Stream.ofNullable(informer.getStore().getByKey(namespace + "/" + name)))
        .map(object -> object.getMetadata().getResourceVersion())
        .findFirst();
  }

  /** Wakes the readers of an object that has no namespace when its deletion begins. */
  <T extends HasMetadata> void watchDeletions(Class<T> kind, SharedIndexInformer<T> informer) {
    watchNames(kind, informer, HasMetadata::isMarkedForDeletion);
  }

  private <T extends HasMetadata> void watchNames(Class<T> kind, SharedIndexInformer<T> informer) {
    watchNames(kind, informer, object -> object.getMetadata().getResourceVersion());
  }

  /** Keeps names and versions only, never data. */
  private <T extends HasMetadata> void watchNames(
      Class<T> kind, SharedIndexInformer<T> informer, Function<T, Object> essence) {
    informer.itemStore(
        new ReducedStateItemStore<>(
            ReducedStateItemStore.NAME_KEY_STATE, kind, management.getKubernetesSerialization()));
    run(informer, kind, object -> List.of(Cache.metaNamespaceKeyFunc(object)), essence);
  }

  private <T extends HasMetadata> void run(
      SharedIndexInformer<T> informer,
      Class<T> kind,
      Function<T, List<String>> keysOf,
      Function<T, Object> essence) {
    informers.add(informer);
    informer.exceptionHandler((started, _) -> started);
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(T object) {
            keysOf
                .apply(object)
                .forEach(
                    key ->
                        wakeups.publish(
                            new Wakeups.Topic(kind, key),
                            requireNonNullElse(object.getMetadata().getUid(), "")));
          }

          @Override
          public void onUpdate(T before, T after) {
            if (!essence.apply(before).equals(essence.apply(after))) {
              onAdd(after);
              if (!keysOf.apply(before).equals(keysOf.apply(after))) {
                onAdd(before);
              }
            }
          }

          @Override
          public void onDelete(T object, boolean finalStateUnknown) {
            onAdd(object);
          }
        });
    informer.run();
  }
}
