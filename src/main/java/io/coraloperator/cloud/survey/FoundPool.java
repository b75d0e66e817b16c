package io.coraloperator.cloud.survey;

import io.coraloperator.api.nodepool.AksPoolOptions;
import io.coraloperator.api.nodepool.EksPoolOptions;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A pool as it was listed.
 *
 * @param scaledFromInside whether an autoscaler in the cluster has its bounds, and the cloud has
 *     none
 * @param obstacle why no CoralNodePool can stand for it
 */
public record FoundPool(
    String name,
    CloudPool cloud,
    LivePool live,
    Machines machines,
    boolean scaledFromInside,
    Optional<String> obstacle) {
  /** The fields of a CoralNodePool's spec that each cloud reads in its own way. */
  public record Machines(
      @Nullable String machineType,
      @Nullable Integer diskSizeGiB,
      @Nullable List<String> zones,
      @Nullable AksPoolOptions aks,
      @Nullable EksPoolOptions eks,
      @Nullable OkePoolOptions oke) {}

  /** A spec that names a pool and declares nothing. */
  public static NodePoolSpec named(String name) {
    return Yaml.JSON.convertValue(
        Yaml.JSON.createObjectNode().put("name", name), NodePoolSpec.class);
  }

  /** In a fixed order, and null for none, as a manifest leaves them out. */
  public static @Nullable List<String> sorted(@Nullable List<String> values) {
    return values == null || values.isEmpty() ? null : values.stream().distinct().sorted().toList();
  }
}
