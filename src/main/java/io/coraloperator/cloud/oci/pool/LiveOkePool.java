package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.oracle.bmc.containerengine.model.Node;
import com.oracle.bmc.containerengine.model.NodePool;
import com.oracle.bmc.containerengine.model.NodePoolCyclingDetails;
import com.oracle.bmc.containerengine.model.NodePoolLifecycleState;
import com.oracle.bmc.containerengine.model.NodePoolNodeConfigDetails;
import com.oracle.bmc.containerengine.model.NodePoolPlacementConfigDetails;
import com.oracle.bmc.containerengine.model.NodeShapeConfig;
import com.oracle.bmc.containerengine.model.NodeSourceViaImageDetails;
import com.oracle.bmc.containerengine.model.OciVcnIpNativeNodePoolPodNetworkOptionDetails;
import com.oracle.bmc.containerengine.model.UpdateNodePoolDetails;
import com.oracle.bmc.containerengine.model.UpdateNodePoolNodeConfigDetails;
import com.oracle.bmc.containerengine.responses.GetNodePoolResponse;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import io.coraloperator.cloud.pool.Setting;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * An OKE node pool as it was read. OKE keeps what an update leaves out, so a size is sent only to
 * change it.
 */
final class LiveOkePool implements LivePool {
  private static final int NODES_NAMED = 5;
  private static final String NODE_TAGS = "definedTags";

  private final OkePool declared;
  private final GetNodePoolResponse read;
  private final NodePool pool;
  private final NodePoolNodeConfigDetails nodes;
  private final NodePoolCyclingDetails cycling;
  private final NodeSourceViaImageDetails image;
  private final OciVcnIpNativeNodePoolPodNetworkOptionDetails pods;
  private final StartupTaints startup;
  private final PoolState state;

  LiveOkePool(OkePool declared, GetNodePoolResponse read) {
    this.declared = declared;
    this.read = read;
    pool = read.getNodePool();
    nodes =
        requireNonNullElse(
            pool.getNodeConfigDetails(), NodePoolNodeConfigDetails.builder().build());
    cycling =
        requireNonNullElse(
            pool.getNodePoolCyclingDetails(), NodePoolCyclingDetails.builder().build());
    image =
        pool.getNodeSourceDetails() instanceof NodeSourceViaImageDetails source
            ? source
            : NodeSourceViaImageDetails.builder().imageId(pool.getNodeImageId()).build();
    pods =
        nodes.getNodePoolPodNetworkOptionDetails()
                instanceof OciVcnIpNativeNodePoolPodNetworkOptionDetails vcn
            ? vcn
            : OciVcnIpNativeNodePoolPodNetworkOptionDetails.builder().build();
    startup = new StartupTaints(requireNonNullElse(pool.getNodeMetadata(), Map.of()));
    state =
        new PoolState(
            new Scale(requireNonNullElse(nodes.getSize(), 0), Optional.empty()),
            NodePools.labels(pool.getInitialNodeLabels()),
            startup.taints(),
            cycling.getMaximumSurge(),
            requireNonNullElse(pool.getFreeformTags(), Map.of()));
  }

  @Override
  public String id() {
    return pool.getId();
  }

  @Override
  public PoolState state() {
    return state;
  }

  @Override
  public String version() {
    return pool.getKubernetesVersion().replaceFirst("^v", "");
  }

  @Override
  public Optional<String> busy() {
    return Optional.of(stateInWords()).filter(words -> words.endsWith("ing"));
  }

  @Override
  public Optional<String> trouble() {
    // A pool whose nodes cannot be launched stays active.
    List<String> errors =
        runningNodes()
            .flatMap(node -> Stream.ofNullable(node.getNodeError()))
            .map(error -> error.getMessage())
            .toList();
    if (pool.getLifecycleState() == NodePoolLifecycleState.Active && errors.isEmpty()) {
      return Optional.empty();
    }
    String said =
        Stream.concat(Stream.ofNullable(pool.getLifecycleDetails()), errors.stream())
            .distinct()
            .limit(NODES_NAMED)
            .map(text -> " OCI said: " + text)
            .collect(joining());
    return Optional.of(
        "%s is in the state \"%s\", and %d of its nodes have failed. Its work requests in OCI have the cause. Once that is corrected, edit the manifest or the pool.%s"
            .formatted(declared.title(), stateInWords(), errors.size(), RoleTag.withCure(said)));
  }

  /** A change of role or version reaches only the nodes that are made after it. */
  @Override
  public String note() {
    return Stream.of(
            older(this::lacksRoleTag, "the label and tag " + declared.roleTag),
            older(
                node ->
                    node.getKubernetesVersion() != null
                        && !node.getKubernetesVersion().equals(pool.getKubernetesVersion()),
                "Kubernetes " + version()))
        .flatMap(Optional::stream)
        .collect(joining(" "));
  }

  /** The pool takes a new version or image at once, and keeps it if its nodes fail to cycle. */
  @Override
  public boolean mayHideFailedUpgrade() {
    return isCycling();
  }

  @Override
  public List<String> undeclared() {
    return declared.undeclaredRole(Optional.ofNullable(state.labels().get(AutoscalerRole.LABEL)));
  }

  @Override
  public List<Setting> fixed() {
    NodePoolSpec spec = declared.spec;
    OkePoolOptions options = declared.options;
    NodeShapeConfig shape =
        requireNonNullElse(pool.getNodeShapeConfig(), NodeShapeConfig.builder().build());
    return List.of(
        new Setting("machineType", spec.machineType(), pool.getNodeShape()),
        new Setting("diskSizeGiB", spec.diskSizeGiB(), image.getBootVolumeSizeInGBs()),
        new Setting(
            "zones",
            spec.zones(),
            placements(NodePoolPlacementConfigDetails::getAvailabilityDomain)),
        new Setting(
            "oke.subnetId",
            options.subnetId(),
            placements(NodePoolPlacementConfigDetails::getSubnetId)),
        new Setting("oke.podSubnetIds", options.podSubnetIds(), pods.getPodSubnetIds()),
        new Setting("oke.maxPods", options.maxPods(), pods.getMaxPodsPerNode()),
        new Setting("oke.ocpus", OkePool.asFloat(options.ocpus()), shape.getOcpus()),
        new Setting("oke.memoryGiB", OkePool.asFloat(options.memoryGiB()), shape.getMemoryInGBs()));
  }

  @Override
  public List<Setting> changeable() {
    return List.of(
        new Setting(
            "oke.autoscaler", declared.roleTag.role(), state.labels().get(AutoscalerRole.LABEL)),
        new Setting(
            NODE_TAGS,
            hasRoleTag() ? null : declared.roleTag,
            RoleTag.allIn(nodes.getDefinedTags())),
        new Setting("oke.podNsgIds", declared.options.podNsgIds(), pods.getPodNsgIds()),
        new Setting("oke.nsgIds", declared.options.nsgIds(), nodes.getNsgIds()));
  }

  @Override
  public boolean mayIgnore(String field) {
    return field.equals(NODE_TAGS);
  }

  @Override
  public List<Setting> upgradable() {
    return List.of(new Setting("oke.imageId", declared.options.imageId(), image.getImageId()));
  }

  @Override
  public Write update(PoolState wanted, Map<String, String> tagsMeanwhile) {
    var config = UpdateNodePoolNodeConfigDetails.builder();
    if (!hasRoleTag()) {
      declared.requireRole();
      config.definedTags(declared.roleTag.over(nodes.getDefinedTags()));
    }
    if (declared.options.podNsgIds() != null) {
      config.nodePoolPodNetworkOptionDetails(
          pods.toBuilder().podNsgIds(declared.options.podNsgIds()).build());
    }
    if (wanted.scale().size() != state.scale().size()) {
      config.size(wanted.scale().size());
    }
    if (declared.options.nsgIds() != null) {
      config.nsgIds(declared.options.nsgIds());
    }
    var update =
        UpdateNodePoolDetails.builder()
            .nodeConfigDetails(config.build())
            .initialNodeLabels(declared.labels(wanted))
            .freeformTags(wanted.tags());
    if (!wanted.taints().equals(state.taints())) {
      update.nodeMetadata(startup.with(wanted.taints(), declared.title()));
    }
    // Cycling that an upgrade left on must not replace nodes for the sake of a label.
    if (!Objects.equals(wanted.maxSurge(), state.maxSurge()) || isCycling()) {
      update.nodePoolCyclingDetails(declared.surge(cycling.toBuilder(), wanted.maxSurge()));
    }
    return write(update);
  }

  @Override
  public Write upgrade(Optional<String> version) {
    var update = UpdateNodePoolDetails.builder();
    version.map(declared::fullVersion).ifPresent(update::kubernetesVersion);
    if (declared.options.imageId() != null) {
      update.nodeSourceDetails(image.toBuilder().imageId(declared.options.imageId()).build());
    }
    if (declared.cluster.isEnhanced()) {
      update.nodePoolCyclingDetails(cycling.toBuilder().isNodeCyclingEnabled(true).build());
    }
    return write(update);
  }

  @Override
  public Write deletion() {
    return () -> Optional.of(declared.cluster.pools.delete(read));
  }

  private boolean hasRoleTag() {
    return declared.roleTag.isIn(nodes.getDefinedTags());
  }

  /** OKE need not list a node's tags, and then nothing is known of them. */
  private boolean lacksRoleTag(Node node) {
    return ObjectUtils.isNotEmpty(node.getDefinedTags())
        && !declared.roleTag.isIn(node.getDefinedTags());
  }

  private boolean isCycling() {
    return Boolean.TRUE.equals(cycling.getIsNodeCyclingEnabled());
  }

  private Write write(UpdateNodePoolDetails.Builder update) {
    return () -> Optional.of(declared.cluster.pools.update(read, update.build()));
  }

  private Optional<String> older(Predicate<Node> lacks, String what) {
    List<String> names =
        runningNodes()
            .filter(node -> node.getLifecycleState() == Node.LifecycleState.Active)
            .filter(lacks)
            .map(Node::getName)
            .sorted()
            .toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%d of its nodes predate %s, which only new nodes get: %s%s. Cycle or replace them."
                .formatted(
                    names.size(),
                    what,
                    names.stream().limit(NODES_NAMED).collect(joining(", ")),
                    names.size() > NODES_NAMED ? " and more" : ""));
  }

  private Stream<Node> runningNodes() {
    return Stream.ofNullable(pool.getNodes())
        .flatMap(List::stream)
        .filter(node -> node.getLifecycleState() != Node.LifecycleState.Deleted);
  }

  private List<String> placements(Function<NodePoolPlacementConfigDetails, String> field) {
    return Stream.ofNullable(nodes.getPlacementConfigs())
        .flatMap(List::stream)
        .map(field)
        .distinct()
        .toList();
  }

  private String stateInWords() {
    return String.valueOf(pool.getLifecycleState().getValue())
        .toLowerCase(Locale.ROOT)
        .replace('_', ' ');
  }
}
