package io.coraloperator.cloud.aws.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.nodepool.EksPoolOptions;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.EksUpdate;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.CloudPool.Limits;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.eks.model.CreateNodegroupRequest;
import software.amazon.awssdk.services.eks.model.LaunchTemplateSpecification;
import software.amazon.awssdk.services.eks.model.NodeRepairConfig;
import software.amazon.awssdk.services.eks.model.NodegroupUpdateConfig;
import software.amazon.awssdk.services.eks.model.Taint;

/** The EKS managed node group that a manifest names. */
public record EksPool(EksCluster cluster, NodePoolSpec spec) implements CloudPool {
  EksPoolOptions options() {
    return requireNonNullElse(spec.eks(), EksPoolOptions.NONE);
  }

  @Override
  public String title() {
    return "Node group " + spec.name();
  }

  @Override
  public AccountSpec account() {
    return cluster.account().getSpec();
  }

  @Override
  public Limits limits() {
    return Limits.ALWAYS;
  }

  @Override
  public Optional<MinimumTags> minimumTags() {
    return Optional.of(EksCluster.MINIMUM_TAGS);
  }

  /** EKS puts its own labels on the nodes, and lists none of them on the group. */
  @Override
  public boolean tagKeysIgnoreCase() {
    return false;
  }

  @Override
  public boolean reserves(String key) {
    return false;
  }

  @Override
  public void check() {
    if (spec.zones() != null) {
      throw new Problem(
          Reason.INVALID_SPEC, "spec.zones is set, but " + NodePoolSpec.EKS_ZONES_MESSAGE + ".");
    }
    String role = options().nodeRoleArn();
    if (role != null && !account().allowsRole(role)) {
      throw new Problem(
          Reason.ACCOUNT_NOT_ALLOWED,
          "CoralAccount %s does not allow the role %s. Its owner can add it to spec.allowedRoles."
              .formatted(cluster.account().getMetadata().getName(), role));
    }
  }

  @Override
  public Optional<LivePool> read() {
    return NodeGroup.describe(cluster, spec.name()).map(group -> new LiveNodeGroup(this, group));
  }

  @Override
  public Write creation(PoolState wanted) {
    EksPoolOptions options = options();
    if (options.nodeRoleArn() == null || options.subnets() == null) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "%s does not exist, and a new one needs spec.eks.nodeRoleArn and spec.eks.subnets. Set both, or correct spec.name."
              .formatted(title()));
    }
    requireSurgeFits(wanted);
    var request =
        CreateNodegroupRequest.builder()
            .clusterName(cluster.name())
            .nodegroupName(spec.name())
            .nodeRole(options.nodeRoleArn())
            .subnets(options.subnets())
            .instanceTypes(instanceTypes())
            .capacityType(Objects.toString(options.capacityType(), null))
            .amiType(options.amiType())
            .diskSize(spec.diskSizeGiB())
            .version(spec.version().filter(_ -> !"CUSTOM".equals(options.amiType())).orElse(null))
            .launchTemplate(launchTemplate())
            .releaseVersion(options.releaseVersion())
            .nodeRepairConfig(
                options.nodeRepair() == null
                    ? null
                    : NodeRepairConfig.builder().enabled(options.nodeRepair()).build())
            .scalingConfig(
                sizes ->
                    sizes
                        .desiredSize(wanted.scale().size())
                        .minSize(wanted.scale().minimum())
                        .maxSize(wanted.scale().maximum()))
            .labels(wanted.labels())
            .taints(taints(wanted.taints().stream()))
            .updateConfig(wanted.maxSurge() == null ? null : surge(wanted.maxSurge()).build())
            .tags(wanted.tags())
            .build();
    return () -> {
      cluster.eks().write("CreateNodegroup", eks -> eks.createNodegroup(request));
      return Optional.empty();
    };
  }

  @Override
  public Optional<String> failureOf(String operation) {
    return EksUpdate.find(
            cluster, request -> request.nodegroupName(spec.name()).updateId(operation))
        .flatMap(EksUpdate::failure);
  }

  void requireSurgeFits(PoolState wanted) {
    int maximum = requireNonNull(wanted.scale().maximum());
    if (spec.maxSurge() != null && NumberUtils.toInt(wanted.maxSurge()) > maximum) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.maxSurge is %s, and EKS takes none above the group's maximum size, %d. Lower it, or give a percentage."
              .formatted(wanted.maxSurge(), maximum));
    }
  }

  @Nullable List<String> instanceTypes() {
    return spec.machineType() == null ? options().instanceTypes() : List.of(spec.machineType());
  }

  @Nullable LaunchTemplateSpecification launchTemplate() {
    EksPoolOptions.LaunchTemplate template = options().launchTemplate();
    return template == null
        ? null
        : LaunchTemplateSpecification.builder()
            .id(template.id())
            .name(template.name())
            .version(Objects.toString(template.version(), null))
            .build();
  }

  static List<Taint> taints(Stream<NodeTaint> taints) {
    return taints
        .map(
            taint ->
                Taint.builder()
                    .key(taint.key())
                    .value("".equals(taint.value()) ? null : taint.value())
                    .effect(taint.effect().name())
                    .build())
        .toList();
  }

  /** EKS starts new nodes before it drains old ones, so what it calls unavailable is its surge. */
  static NodegroupUpdateConfig.Builder surge(String maxSurge) {
    int amount = Integer.parseInt(maxSurge.replace("%", ""));
    var config = NodegroupUpdateConfig.builder();
    return maxSurge.endsWith("%")
        ? config.maxUnavailablePercentage(amount)
        : config.maxUnavailable(amount);
  }
}
