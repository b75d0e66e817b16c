package io.coraloperator.operator.watch;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Objects that take the place of the management cluster's own, for the thread that plans them.
 * Nothing else sees them.
 */
public final class Overlay {
  private static final ScopedValue<Overlay> CURRENT = ScopedValue.newInstance();

  private record Key(Class<?> kind, String name) {}

  /** Empty for one that is taken to be gone. */
  private final Map<Key, Optional<HasMetadata>> objects = new LinkedHashMap<>();

  private final Map<Object, Map<String, List<HasMetadata>>> indexes = new ConcurrentHashMap<>();

  public void put(HasMetadata object) {
    objects.put(keyOf(object), Optional.of(object));
  }

  public void remove(Class<? extends HasMetadata> kind, String namespace, String name) {
    objects.put(new Key(kind, namespace + "/" + name), Optional.empty());
  }

  public <T extends HasMetadata> Optional<T> get(
      Class<T> kind, String namespace, String name, Supplier<Optional<T>> stored) {
    Optional<HasMetadata> own = objects.get(new Key(kind, namespace + "/" + name));
    return own == null ? stored.get() : own.map(kind::cast);
  }

  public <T> T during(Supplier<T> run) {
    return ScopedValue.where(CURRENT, this).call(run::get);
  }

  public static Optional<Overlay> current() {
    return CURRENT.isBound() ? Optional.of(CURRENT.get()) : Optional.empty();
  }

  /** What a cache has under a key, once these objects are in it. */
  <T extends HasMetadata> List<T> over(
      List<T> stored, Class<T> kind, Function<T, List<String>> keysOf, String key) {
    Map<String, List<HasMetadata>> index =
        indexes.computeIfAbsent(
            keysOf,
            _ -> {
              Map<String, List<HasMetadata>> built = new HashMap<>();
              objects.values().stream()
                  .flatMap(Optional::stream)
                  .filter(kind::isInstance)
                  .forEach(
                      object ->
                          Set.copyOf(keysOf.apply(kind.cast(object)))
                              .forEach(
                                  each ->
                                      built
                                          .computeIfAbsent(each, _ -> new ArrayList<>())
                                          .add(object)));
              return built;
            });
    return Stream.concat(
            stored.stream().filter(object -> !objects.containsKey(keyOf(object))),
            index.getOrDefault(key, List.of()).stream().map(kind::cast))
        .toList();
  }

  private static Key keyOf(HasMetadata object) {
    return new Key(object.getClass(), Cache.metaNamespaceKeyFunc(object));
  }
}
