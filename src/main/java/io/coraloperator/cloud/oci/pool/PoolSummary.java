package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.containerengine.model.NodePoolSummary;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the cluster autoscaler needs to know of a node pool. */
public record PoolSummary(
    String id,
    String name,
    Map<String, String> labels,
    Map<String, String> tags,
    List<String> roleTags,
    int size) {
  public static PoolSummary of(NodePoolSummary pool) {
    var nodes = Optional.ofNullable(pool.getNodeConfigDetails());
    return new PoolSummary(
        pool.getId(),
        pool.getName(),
        NodePools.labels(pool.getInitialNodeLabels()),
        requireNonNullElse(pool.getFreeformTags(), Map.of()),
        RoleTag.allIn(nodes.map(config -> config.getDefinedTags()).orElse(null)),
        nodes.map(config -> config.getSize()).orElse(0));
  }

  public boolean has(AutoscalerRole role) {
    return role.toString().equals(labels.get(AutoscalerRole.LABEL));
  }

  /** Whether its new nodes join the dynamic group of this tag namespace. */
  public boolean isTaggedAsHostIn(String tagNamespace) {
    return roleTags.stream()
        .anyMatch(new RoleTag(tagNamespace, AutoscalerRole.ALLOWED).toString()::equalsIgnoreCase);
  }
}
