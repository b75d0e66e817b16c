package io.coraloperator.nodepool;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Setting;
import io.coraloperator.support.Versions;
import io.coraloperator.yaml.Yaml;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a write changes, in the manifest's own field names. */
final class Differences {

  private static final List<String> SET_AT_CREATION =
      List.of("machineType", "diskSizeGiB", "zones", "kubernetesVersion", "aks", "eks", "oke");

  private Differences() {}

  static List<FieldChange> ofUpdate(LivePool pool, PoolState wanted) {
    return Stream.concat(
            Setting.differences(pool.changeable()).stream(),
            FieldChange.between("", fields(pool.state()), fields(wanted)).stream())
        .toList();
  }

  /** The declared version, if the pool is older. A pool is never downgraded. */
  static Optional<String> newerVersion(NodePoolSpec spec, LivePool pool) {
    return spec.version().filter(declared -> Versions.compare(declared, pool.version()) > 0);
  }

  static List<FieldChange> ofUpgrade(
      LivePool pool, Optional<String> version, Optional<Setting> image) {
    return Stream.concat(
            version.stream()
                .map(newer -> FieldChange.of("kubernetesVersion", pool.version(), newer)),
            Setting.differences(Stream.concat(pool.upgradable().stream(), image.stream()).toList())
                .stream())
        .toList();
  }

  static List<FieldChange> ofNewPool(NodePoolSpec spec, PoolState wanted) {
    Map<String, String> fields = new LinkedHashMap<>();
    JsonNode declared = Yaml.JSON.valueToTree(spec);
    SET_AT_CREATION.forEach(name -> flatten(name, declared.path(name), fields));
    fields.putAll(fields(wanted));
    return FieldChange.between("", Map.of(), fields);
  }

  private static Map<String, String> fields(PoolState state) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("size", String.valueOf(state.scale().size()));
    state
        .scale()
        .bounds()
        .ifPresent(
            bounds -> {
              fields.put("minimum", String.valueOf(bounds.minimum()));
              fields.put("maximum", String.valueOf(bounds.maximum()));
            });
    Optional.ofNullable(state.maxSurge()).ifPresent(surge -> fields.put("maxSurge", surge));
    new TreeMap<>(state.labels()).forEach((key, value) -> fields.put("labels." + key, value));
    state.taints().stream()
        .sorted(Comparator.comparing(NodeTaint::toString))
        .forEach(
            taint -> fields.put("taints." + taint.key() + ":" + taint.effect(), taint.toString()));
    new TreeMap<>(state.tags()).forEach((key, value) -> fields.put("tags." + key, value));
    return fields;
  }

  private static void flatten(String path, JsonNode value, Map<String, String> fields) {
    if (value.isObject()) {
      value
          .properties()
          .forEach(field -> flatten(path + "." + field.getKey(), field.getValue(), fields));
    } else if (!value.isNull() && !value.isMissingNode()) {
      fields.put(path, value.isArray() ? value.toString() : value.asText());
    }
  }
}
