package io.coraloperator.cloud.aws.pool;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.nodepool.EksPoolOptions;
import io.coraloperator.api.nodepool.NodePoolSpec.Bounds;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import io.coraloperator.cloud.pool.Setting;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Versions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.eks.model.AMITypes;
import software.amazon.awssdk.services.eks.model.LaunchTemplateSpecification;
import software.amazon.awssdk.services.eks.model.Nodegroup;
import software.amazon.awssdk.services.eks.model.NodegroupStatus;

/** A managed node group as it was read. */
record LiveNodeGroup(EksPool pool, Nodegroup group) implements LivePool {
  private static final Set<NodegroupStatus> BUSY =
      Set.of(NodegroupStatus.CREATING, NodegroupStatus.UPDATING, NodegroupStatus.DELETING);

  @Override
  public String id() {
    return group.nodegroupArn();
  }

  @Override
  public PoolState state() {
    var sizes = group.scalingConfig();
    return new PoolState(
        new Scale(sizes.desiredSize(), Optional.of(new Bounds(sizes.minSize(), sizes.maxSize()))),
        group.labels(),
        group.taints().stream()
            .map(
                taint ->
                    new NodeTaint(
                        taint.key(),
                        taint.value(),
                        NodeTaint.Effect.valueOf(taint.effectAsString())))
            .collect(Collectors.toSet()),
        Optional.ofNullable(group.updateConfig())
            .map(
                config ->
                    config.maxUnavailablePercentage() == null
                        ? Objects.toString(config.maxUnavailable(), null)
                        : config.maxUnavailablePercentage() + "%")
            .orElse(null),
        group.tags());
  }

  @Override
  public String version() {
    return group.version();
  }

  @Override
  public Optional<String> busy() {
    return BUSY.contains(group.status())
        ? Optional.of(group.statusAsString().toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  @Override
  public Optional<String> trouble() {
    if (group.status() == NodegroupStatus.ACTIVE) {
      return Optional.empty();
    }
    String cure =
        group.status() == NodegroupStatus.CREATE_FAILED
            ? "Correct the cause and delete the group in EKS; the operator then makes it again."
            : "Correct the cause in AWS.";
    String issues =
        Stream.ofNullable(group.health())
            .flatMap(health -> health.issues().stream())
            .map(issue -> " " + issue.codeAsString() + ": " + issue.message())
            .collect(joining());
    return Optional.of(
        "%s is %s. %s%s".formatted(pool.title(), group.statusAsString(), cure, issues));
  }

  @Override
  public List<Setting> fixed() {
    EksPoolOptions options = pool.options();
    return List.of(
        new Setting(
            pool.spec().machineType() == null ? "eks.instanceTypes" : "machineType",
            pool.instanceTypes(),
            group.instanceTypes()),
        new Setting("diskSizeGiB", pool.spec().diskSizeGiB(), group.diskSize()),
        new Setting("eks.capacityType", options.capacityType(), group.capacityTypeAsString()),
        new Setting("eks.amiType", options.amiType(), group.amiTypeAsString()),
        new Setting("eks.subnets", options.subnets(), group.subnets()),
        new Setting("eks.nodeRoleArn", options.nodeRoleArn(), group.nodeRole()),
        template("id", LaunchTemplateSpecification::id),
        template("name", LaunchTemplateSpecification::name));
  }

  @Override
  public List<Setting> changeable() {
    return List.of(new Setting("eks.nodeRepair", pool.options().nodeRepair(), repairsNodes(group)));
  }

  static boolean repairsNodes(Nodegroup group) {
    return group.nodeRepairConfig() != null
        && Boolean.TRUE.equals(group.nodeRepairConfig().enabled());
  }

  /** The declared release, unless the group has a newer one. */
  private @Nullable String release() {
    String declared = pool.options().releaseVersion();
    return (declared == null
            || (group.releaseVersion() != null
                && Versions.compare(declared, group.releaseVersion()) < 0))
        ? null
        : declared;
  }

  @Override
  public List<Setting> upgradable() {
    return List.of(
        template("version", LaunchTemplateSpecification::version),
        new Setting("eks.releaseVersion", release(), group.releaseVersion()));
  }

  @Override
  public Write update(PoolState wanted, Map<String, String> tagsMeanwhile) {
    pool.requireSurgeFits(wanted);
    var edit =
        new NodeGroupEdit(
            new NodeGroup(pool.cluster(), group),
            state(),
            Optional.ofNullable(pool.options().nodeRepair())
                .filter(repair -> repair != repairsNodes(group)));
    return () -> edit.start(wanted, tagsMeanwhile);
  }

  /** With no version EKS would pick the cluster's, and with a custom image it takes none. */
  @Override
  public Write upgrade(Optional<String> version) {
    boolean customImage = group.amiType() == AMITypes.CUSTOM;
    boolean newTemplate =
        !Setting.differences(List.of(template("version", LaunchTemplateSpecification::version)))
            .isEmpty();
    if (customImage && !newTemplate) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "%s runs its own image, which decides its Kubernetes version. Put a newer image in its launch template, and raise spec.eks.launchTemplate.version."
              .formatted(pool.title()));
    }
    return () ->
        Optional.of(
            eks()
                .call(
                    "UpdateNodegroupVersion",
                    eks ->
                        eks.updateNodegroupVersion(
                            request ->
                                request
                                    .clusterName(group.clusterName())
                                    .nodegroupName(group.nodegroupName())
                                    .version(customImage ? null : version.orElse(group.version()))
                                    .releaseVersion(release())
                                    .force(pool.options().forceUpdate())
                                    .launchTemplate(newTemplate ? pool.launchTemplate() : null)))
                .update()
                .id());
  }

  @Override
  public Optional<Runnable> tagging(String key, String value) {
    return Optional.of(() -> new NodeGroup(pool.cluster(), group).tag(Map.of(key, value)));
  }

  @Override
  public Write deletion() {
    return () -> {
      eks()
          .delete(
              "DeleteNodegroup",
              eks ->
                  eks.deleteNodegroup(
                      request ->
                          request
                              .clusterName(group.clusterName())
                              .nodegroupName(group.nodegroupName())));
      return Optional.empty();
    };
  }

  private Setting template(String field, Function<LaunchTemplateSpecification, String> value) {
    return new Setting(
        "eks.launchTemplate." + field,
        Optional.ofNullable(pool.launchTemplate()).map(value).orElse(null),
        Optional.ofNullable(group.launchTemplate()).map(value).orElse(null));
  }

  private Service<EksClient> eks() {
    return pool.cluster().eks();
  }
}
