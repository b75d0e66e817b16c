package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.containerengine.model.CreateNodePoolDetails;
import com.oracle.bmc.containerengine.model.CreateNodePoolNodeConfigDetails;
import com.oracle.bmc.containerengine.model.CreateNodeShapeConfigDetails;
import com.oracle.bmc.containerengine.model.KeyValue;
import com.oracle.bmc.containerengine.model.NodePoolCyclingDetails;
import com.oracle.bmc.containerengine.model.NodePoolPlacementConfigDetails;
import com.oracle.bmc.containerengine.model.NodeSourceViaImageDetails;
import com.oracle.bmc.containerengine.model.OciVcnIpNativeNodePoolPodNetworkOptionDetails;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.CloudPool.Limits;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An OKE node pool. It has a size alone: its bounds are the cluster autoscaler's arguments. */
public final class OkePool implements CloudPool {
  final OkeCluster cluster;
  final NodePoolSpec spec;
  final OkePoolOptions options;
  final RoleTag roleTag;

  public OkePool(OkeCluster cluster, NodePoolSpec spec) {
    this.cluster = cluster;
    this.spec = spec;
    options = requireNonNullElse(spec.oke(), OkePoolOptions.NONE);
    roleTag =
        new RoleTag(
            options.tagNamespace(),
            requireNonNullElse(
                options.autoscaler(),
                spec.bounds().isPresent() ? AutoscalerRole.MANAGED : AutoscalerRole.DISABLED));
  }

  @Override
  public String title() {
    return "Node pool " + spec.name();
  }

  @Override
  public AccountSpec account() {
    return cluster.account();
  }

  @Override
  public Limits limits() {
    return Limits.NEVER;
  }

  @Override
  public Optional<MinimumTags> minimumTags() {
    return Optional.empty();
  }

  @Override
  public boolean reserves(String key) {
    return key.startsWith("oke.oraclecloud.com/");
  }

  @Override
  public void check() {
    if (spec.labels() != null && spec.labels().containsKey(AutoscalerRole.LABEL)) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "The operator sets the label %s from spec.oke.autoscaler. Remove it from spec.labels."
              .formatted(AutoscalerRole.LABEL));
    }
  }

  @Override
  public Optional<LivePool> read() {
    return cluster.pools.named(spec.name()).map(found -> new LiveOkePool(this, found));
  }

  @Override
  public Write creation(PoolState wanted) {
    requireEnoughForANewPool();
    requirePodGroups();
    requireRole();
    var nodes =
        CreateNodePoolNodeConfigDetails.builder()
            .size(wanted.scale().size())
            .nsgIds(options.nsgIds())
            .definedTags(roleTag.over(null))
            .placementConfigs(
                requireNonNull(spec.zones()).stream()
                    .map(
                        zone ->
                            NodePoolPlacementConfigDetails.builder()
                                .availabilityDomain(zone)
                                .subnetId(options.subnetId())
                                .build())
                    .toList());
    if (options.podSubnetIds() != null) {
      nodes.nodePoolPodNetworkOptionDetails(
          OciVcnIpNativeNodePoolPodNetworkOptionDetails.builder()
              .podSubnetIds(options.podSubnetIds())
              .podNsgIds(options.podNsgIds())
              .maxPodsPerNode(options.maxPods())
              .build());
    }
    var pool =
        CreateNodePoolDetails.builder()
            .compartmentId(cluster.compartment())
            .clusterId(cluster.ocid())
            .name(spec.name())
            .kubernetesVersion(fullVersion(spec.version().orElseGet(cluster::kubernetesVersion)))
            .nodeShape(spec.machineType())
            .nodeSourceDetails(
                NodeSourceViaImageDetails.builder()
                    .imageId(options.imageId())
                    .bootVolumeSizeInGBs(
                        spec.diskSizeGiB() == null ? null : Long.valueOf(spec.diskSizeGiB()))
                    .build())
            .nodeConfigDetails(nodes.build())
            .nodeMetadata(new TreeMap<>(new StartupTaints(Map.of()).with(wanted.taints(), title())))
            .initialNodeLabels(labels(wanted))
            .freeformTags(new TreeMap<>(wanted.tags()));
    if (options.ocpus() != null) {
      pool.nodeShapeConfig(
          CreateNodeShapeConfigDetails.builder()
              .ocpus(asFloat(options.ocpus()))
              .memoryInGBs(asFloat(options.memoryGiB()))
              .build());
    }
    if (wanted.maxSurge() != null) {
      pool.nodePoolCyclingDetails(surge(NodePoolCyclingDetails.builder(), wanted.maxSurge()));
    }
    return () -> Optional.of(cluster.pools.create(pool.build()));
  }

  @Override
  public Optional<String> failureOf(String operation) {
    return cluster.pools.errors(operation).map(RoleTag::withCure);
  }

  /** The role's tag must be defined, and a hosting pool's nodes get the autoscaler's rights. */
  void requireRole() {
    if (roleTag.role() == AutoscalerRole.ALLOWED) {
      cluster.requireAutoscalerAllowed();
    }
    if (roleTag.role() != AutoscalerRole.DISABLED) {
      roleTag.requireDefinition(cluster);
    }
  }

  /** A live role that the manifest would take away without naming another. */
  List<String> undeclaredRole(Optional<String> live) {
    return live
        .filter(
            role ->
                options.autoscaler() == null
                    && roleTag.role() == AutoscalerRole.DISABLED
                    && !role.equals(AutoscalerRole.DISABLED.toString()))
        .map(role -> "oke.autoscaler " + role)
        .stream()
        .toList();
  }

  List<KeyValue> labels(PoolState wanted) {
    Map<String, String> labels = new TreeMap<>(wanted.labels());
    labels.put(AutoscalerRole.LABEL, roleTag.role().toString());
    return labels.entrySet().stream()
        .map(label -> KeyValue.builder().key(label.getKey()).value(label.getValue()).build())
        .toList();
  }

  /** Keeps a surge for the next upgrade, and replaces no node now. */
  NodePoolCyclingDetails surge(NodePoolCyclingDetails.Builder cycling, @Nullable String maxSurge) {
    if (!cluster.isEnhanced()) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "OKE replaces nodes only on an enhanced cluster, and this one is basic. Remove spec.maxSurge, or upgrade the cluster.");
    }
    return cycling.isNodeCyclingEnabled(false).maximumSurge(maxSurge).build();
  }

  /** OKE takes only whole versions, so 1.34 stands for the cluster's own 1.34.x. */
  String fullVersion(String version) {
    if (version.matches("[0-9]+[.][0-9]+[.].+")) {
      return "v" + version;
    }
    if (!cluster.kubernetesVersion().startsWith(version + ".")) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.kubernetesVersion is %s, but the cluster runs %s. Upgrade the cluster first, or give an older version in full, with its patch number."
              .formatted(version, cluster.kubernetesVersion()));
    }
    return "v" + cluster.kubernetesVersion();
  }

  static @Nullable Float asFloat(@Nullable Integer number) {
    return number == null ? null : Float.valueOf(number.floatValue());
  }

  private void requireEnoughForANewPool() {
    Map<String, Boolean> lacking =
        new TreeMap<>(
            Map.of(
                "machineType", spec.machineType() == null,
                "zones", spec.zones() == null || spec.zones().isEmpty(),
                "oke.imageId", options.imageId() == null,
                "oke.subnetId", options.subnetId() == null,
                "oke.ocpus",
                    options.ocpus() == null
                        && (options.memoryGiB() != null
                            || String.valueOf(spec.machineType()).endsWith(".Flex"))));
    lacking.values().removeIf(lacks -> !lacks);
    if (!lacking.isEmpty()) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "%s does not exist, and to make it OKE needs spec.%s. Add that, or correct spec.name."
              .formatted(title(), String.join(", spec.", lacking.keySet())));
    }
  }

  /** Pods have interfaces of their own, to which the nodes' groups do not apply. */
  private void requirePodGroups() {
    if (options.podSubnetIds() != null
        && options.podNsgIds() == null
        && !requireNonNullElse(options.nsgIds(), List.of()).isEmpty()) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "%s would have network security groups on its nodes and none on its pods, which could then reach nothing. Set spec.oke.podNsgIds, or set it to [] if the pod subnets' security lists admit their traffic."
              .formatted(title()));
    }
  }
}
