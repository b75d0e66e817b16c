package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.containerengine.model.NodePool;
import com.oracle.bmc.containerengine.model.NodePoolNodeConfigDetails;
import com.oracle.bmc.containerengine.model.NodePoolPlacementConfigDetails;
import com.oracle.bmc.containerengine.model.NodeShapeConfig;
import com.oracle.bmc.containerengine.model.NodeSourceViaImageDetails;
import com.oracle.bmc.containerengine.model.OciVcnIpNativeNodePoolPodNetworkOptionDetails;
import com.oracle.bmc.containerengine.responses.GetNodePoolResponse;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.survey.FoundPool;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A cluster's node pools, as manifests would declare them. */
public final class NodePoolSurvey {
  private NodePoolSurvey() {}

  public static List<FoundPool> of(OkeCluster cluster) {
    List<PoolSummary> all = cluster.nodePools();
    return all.stream()
        .map(
            summary -> {
              var pool = new OkePool(cluster, FoundPool.named(summary.name()));
              GetNodePoolResponse read = cluster.pools.withId(summary.id(), summary.name());
              boolean namesake =
                  all.stream().filter(other -> other.name().equals(summary.name())).count() > 1;
              return new FoundPool(
                  summary.name(),
                  pool,
                  new LiveOkePool(pool, read),
                  machines(read.getNodePool(), summary),
                  summary.has(AutoscalerRole.MANAGED),
                  Optional.of("another pool has the same name; rename one in OCI")
                      .filter(_ -> namesake));
            })
        .toList();
  }

  private static FoundPool.Machines machines(NodePool pool, PoolSummary summary) {
    var nodes =
        requireNonNullElse(
            pool.getNodeConfigDetails(), NodePoolNodeConfigDetails.builder().build());
    List<NodePoolPlacementConfigDetails> places =
        requireNonNullElse(nodes.getPlacementConfigs(), List.of());
    List<String> subnets =
        places.stream().map(NodePoolPlacementConfigDetails::getSubnetId).distinct().toList();
    var image =
        Optional.ofNullable(
            pool.getNodeSourceDetails() instanceof NodeSourceViaImageDetails source
                ? source
                : null);
    var pods =
        Optional.ofNullable(
            nodes.getNodePoolPodNetworkOptionDetails()
                    instanceof OciVcnIpNativeNodePoolPodNetworkOptionDetails vcn
                ? vcn
                : null);
    var shape = Optional.ofNullable(pool.getNodeShapeConfig());
    return new FoundPool.Machines(
        pool.getNodeShape(),
        image
            .map(NodeSourceViaImageDetails::getBootVolumeSizeInGBs)
            .map(Long::intValue)
            .orElse(null),
        FoundPool.sorted(
            places.stream().map(NodePoolPlacementConfigDetails::getAvailabilityDomain).toList()),
        null,
        null,
        new OkePoolOptions(
            image.map(NodeSourceViaImageDetails::getImageId).orElse(null),
            subnets.size() == 1 ? subnets.getFirst() : null,
            pods.map(vcn -> FoundPool.sorted(vcn.getPodSubnetIds())).orElse(null),
            pods.map(vcn -> vcn.getMaxPodsPerNode()).orElse(null),
            FoundPool.sorted(nodes.getNsgIds()),
            pods.map(vcn -> FoundPool.sorted(vcn.getPodNsgIds())).orElse(null),
            whole(shape.map(NodeShapeConfig::getOcpus)),
            whole(shape.map(NodeShapeConfig::getMemoryInGBs)),
            summary.has(AutoscalerRole.ALLOWED) ? AutoscalerRole.ALLOWED : null,
            summary.roleTags().stream()
                .map(tag -> StringUtils.substringBefore(tag, '.'))
                .sorted()
                .findFirst()
                .orElse(OkePoolOptions.DEFAULT_TAG_NAMESPACE),
            null));
  }

  private static @Nullable Integer whole(Optional<Float> number) {
    return number.filter(value -> value == value.intValue()).map(Float::intValue).orElse(null);
  }
}
