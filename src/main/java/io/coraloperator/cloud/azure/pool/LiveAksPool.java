package io.coraloperator.cloud.azure.pool;

import static io.coraloperator.cloud.azure.pool.AksPool.word;
import static io.coraloperator.cloud.azure.pool.AksPool.write;
import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.containerservice.fluent.models.AgentPoolInner;
import com.azure.resourcemanager.containerservice.models.AgentPoolMode;
import com.azure.resourcemanager.containerservice.models.AgentPoolType;
import com.azure.resourcemanager.containerservice.models.AgentPoolUpgradeSettings;
import com.azure.resourcemanager.containerservice.models.Code;
import com.azure.resourcemanager.containerservice.models.ScaleSetEvictionPolicy;
import com.azure.resourcemanager.containerservice.models.ScaleSetPriority;
import io.coraloperator.api.nodepool.AksPoolOptions;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodePoolSpec.Bounds;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.azure.ManagedCluster;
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
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** An AKS agent pool as it was read. A write sends all of it back, with its etag. */
final class LiveAksPool implements LivePool {
  private final AksPool declared;
  private final AgentPoolInner pool;
  private final PoolState state;

  LiveAksPool(AksPool declared, AgentPoolInner pool) {
    this.declared = declared;
    this.pool = pool;
    state =
        new PoolState(
            new Scale(
                requireNonNullElse(pool.count(), 0),
                Boolean.TRUE.equals(pool.enableAutoScaling())
                    ? Optional.of(
                        new Bounds(requireNonNullElse(pool.minCount(), 0), pool.maxCount()))
                    : Optional.empty()),
            requireNonNullElse(pool.nodeLabels(), Map.of()),
            Stream.ofNullable(pool.nodeTaints())
                .flatMap(List::stream)
                .map(NodeTaint::parse)
                .collect(Collectors.toSet()),
            pool.upgradeSettings() == null ? null : pool.upgradeSettings().maxSurge(),
            requireNonNullElse(pool.tags(), Map.of()));
  }

  @Override
  public String id() {
    return pool.id();
  }

  @Override
  public PoolState state() {
    return state;
  }

  @Override
  public String version() {
    return requireNonNullElse(pool.currentOrchestratorVersion(), pool.orchestratorVersion());
  }

  @Override
  public Optional<String> busy() {
    // A stopped pool reports no nodes, and takes no change until it is started.
    if (pool.powerState() != null && Code.STOPPED.equals(pool.powerState().code())) {
      return Optional.of("stopped");
    }
    return Optional.of(pool.provisioningState())
        .filter(ManagedCluster::isRunning)
        .map(running -> running.toLowerCase(Locale.ROOT));
  }

  @Override
  public Optional<String> trouble() {
    String said =
        Optional.ofNullable(pool.status())
            .map(status -> status.provisioningError())
            .map(error -> " Azure said: " + error.getMessage())
            .orElse("");
    return Optional.of(pool.provisioningState())
        .filter(ended -> !ended.equals("Succeeded"))
        .map(
            ended ->
                "%s: its last operation ended as %s. The cluster's activity log has the cause. Once that is corrected, run az aks nodepool update on the pool, or edit the manifest.%s"
                    .formatted(declared.title(), ended, said));
  }

  @Override
  public List<Setting> fixed() {
    NodePoolSpec spec = declared.spec;
    AksPoolOptions options = declared.options;
    return Stream.concat(
            Stream.ofNullable(options.kubelet())
                .flatMap(kubelet -> KubeletSettings.compare(kubelet, pool.kubeletConfig())),
            Stream.of(
                new Setting("machineType", spec.machineType(), pool.vmSize()),
                new Setting("diskSizeGiB", spec.diskSizeGiB(), pool.osDiskSizeGB()),
                new Setting("zones", spec.zones(), pool.availabilityZones()),
                new Setting("aks.osType", word(options.osType()), pool.osType()),
                new Setting("aks.osSku", options.osSku(), pool.osSku()),
                new Setting("aks.osDiskType", word(options.osDiskType()), pool.osDiskType()),
                new Setting("aks.maxPods", options.maxPods(), pool.maxPods()),
                new Setting("aks.subnetId", options.subnetId(), pool.vnetSubnetId()),
                new Setting("aks.podSubnetId", options.podSubnetId(), pool.podSubnetId()),
                new Setting(
                    "aks.priority",
                    word(options.priority()),
                    requireNonNullElse(pool.scaleSetPriority(), ScaleSetPriority.REGULAR)),
                new Setting(
                    "aks.evictionPolicy",
                    word(options.evictionPolicy()),
                    requireNonNullElse(
                        pool.scaleSetEvictionPolicy(), ScaleSetEvictionPolicy.DELETE)),
                new Setting(
                    "aks.spotMaxPrice",
                    declared.spotMaxPrice(),
                    requireNonNullElse(pool.spotMaxPrice(), -1f)),
                new Setting(
                    "aks.hostEncryption",
                    options.hostEncryption(),
                    Boolean.TRUE.equals(pool.enableEncryptionAtHost())),
                new Setting("aks.fips", options.fips(), Boolean.TRUE.equals(pool.enableFips())),
                new Setting(
                    "aks.nodePublicIp",
                    options.nodePublicIp(),
                    Boolean.TRUE.equals(pool.enableNodePublicIp()))))
        .toList();
  }

  @Override
  public List<Setting> changeable() {
    return List.of(
        new Setting("aks.mode", word(declared.options.mode()), pool.mode()),
        new Setting(
            "aks.drainTimeoutMinutes",
            declared.options.drainTimeoutMinutes(),
            upgradeSettings(pool).drainTimeoutInMinutes()),
        new Setting(
            "aks.nodeSoakMinutes",
            declared.options.nodeSoakMinutes(),
            requireNonNullElse(upgradeSettings(pool).nodeSoakDurationInMinutes(), 0)));
  }

  @Override
  public Optional<Setting> floatingImage() {
    return Optional.ofNullable(declared.options.nodeImage())
        .map(
            _ ->
                new Setting(
                    "aks.nodeImage",
                    declared.api.latestNodeImage(pool.name()).map(this::unlessOlder).orElse(null),
                    pool.nodeImageVersion()));
  }

  /**
   * AKS can withdraw an image that the pool has. An image's name ends in its date, as -202610.03.0.
   */
  private String unlessOlder(String latest) {
    String own = requireNonNullElse(pool.nodeImageVersion(), latest);
    return Versions.compare(
                StringUtils.substringAfterLast(latest, '-'),
                StringUtils.substringAfterLast(own, '-'))
            < 0
        ? own
        : latest;
  }

  static AgentPoolUpgradeSettings upgradeSettings(AgentPoolInner pool) {
    return requireNonNullElse(pool.upgradeSettings(), new AgentPoolUpgradeSettings());
  }

  @Override
  public List<Setting> upgradable() {
    return List.of();
  }

  @Override
  public Write update(PoolState wanted, Map<String, String> tagsMeanwhile) {
    if (AgentPoolType.VIRTUAL_MACHINES.equals(pool.typePropertiesType())) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "%s has the type VirtualMachines, whose sizes are in scale profiles, and the operator keeps only scale set pools. Delete this CoralNodePool, or name another pool."
              .formatted(declared.title()));
    }
    return write(() -> declared.api.replacePool(declared.with(pool, wanted)));
  }

  @Override
  public Write upgrade(Optional<String> version) {
    // A new version brings the latest image with it.
    if (version.isEmpty()) {
      return write(() -> declared.api.upgradeNodeImage(pool.name()));
    }
    // The snapshot that a pool was made from has the old version.
    return write(
        () ->
            declared.api.replacePool(
                pool.withCreationData(null).withOrchestratorVersion(version.get())));
  }

  @Override
  public Write deletion() {
    if (AgentPoolMode.SYSTEM.equals(pool.mode())
        && declared.api.systemPools().stream().allMatch(pool.name()::equals)) {
      throw new Problem(
          Reason.LAST_SYSTEM_POOL,
          "%s is the cluster's last System pool, which AKS cannot do without. Add another System pool first."
              .formatted(declared.title()));
    }
    return write(() -> declared.api.deletePool(pool));
  }
}
