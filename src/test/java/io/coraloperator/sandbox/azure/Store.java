package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SandboxClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The resources of one type by key, in any letter case. Readers can lag behind writes. */
final class Store {
  private final NavigableMap<String, ObjectNode> current = new TreeMap<>();
  private final Map<String, Stale> stale = new HashMap<>();

  private record Stale(Optional<ObjectNode> shown, Instant until) {}

  Optional<ObjectNode> get(String key) {
    return Optional.ofNullable(current.get(Ids.lower(key)));
  }

  ObjectNode require(String key) {
    return get(key).orElseThrow(() -> ArmError.notFound(key));
  }

  List<ObjectNode> under(String scope) {
    return List.copyOf(range(scope).values());
  }

  void put(String key, ObjectNode resource) {
    current.put(Ids.lower(key), resource);
  }

  void remove(String key) {
    current.remove(Ids.lower(key));
  }

  void removeUnder(String scope) {
    range(scope).clear();
  }

  /** Called before a write: readers keep seeing the present state for a while. */
  void lag(String key, Duration lag) {
    stale.put(Ids.lower(key), new Stale(visible(key), SandboxClock.now().plus(lag)));
  }

  Optional<ObjectNode> visible(String key) {
    catchUp();
    var old = stale.get(Ids.lower(key));
    return old == null ? get(key) : old.shown();
  }

  List<ObjectNode> allVisible() {
    catchUp();
    if (stale.isEmpty()) {
      return List.copyOf(current.values());
    }
    var shown = new TreeMap<>(current);
    stale.forEach((key, old) -> shown.compute(key, (_, _) -> old.shown().orElse(null)));
    return List.copyOf(shown.values());
  }

  private void catchUp() {
    var now = SandboxClock.now();
    stale.values().removeIf(old -> !old.until().isAfter(now));
  }

  private Map<String, ObjectNode> range(String scope) {
    var prefix = Ids.lower(scope) + "/";
    return current.subMap(prefix, prefix + Character.MAX_VALUE);
  }
}
