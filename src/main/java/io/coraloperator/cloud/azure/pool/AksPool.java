package io.coraloperator.cloud.azure.pool;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.containerservice.fluent.models.AgentPoolInner;
import com.azure.resourcemanager.containerservice.models.AgentPoolMode;
import com.azure.resourcemanager.containerservice.models.AgentPoolType;
import com.azure.resourcemanager.containerservice.models.OSDiskType;
import com.azure.resourcemanager.containerservice.models.OSSku;
import com.azure.resourcemanager.containerservice.models.OSType;
import com.azure.resourcemanager.containerservice.models.ScaleSetEvictionPolicy;
import com.azure.resourcemanager.containerservice.models.ScaleSetPriority;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.nodepool.AksPoolOptions;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.azure.AksApi;
import io.coraloperator.cloud.azure.AksCluster;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.CloudPool.Limits;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * An AKS agent pool. Each write is one PUT of the whole pool, so sizes and tags change together.
 */
public final class AksPool implements CloudPool {
  final AksApi api;
  private final AksCluster cluster;
  final NodePoolSpec spec;
  final AksPoolOptions options;

  public AksPool(AksCluster cluster, NodePoolSpec spec) {
    this.api = cluster.api();
    this.cluster = cluster;
    this.spec = spec;
    options = requireNonNullElse(spec.aks(), AksPoolOptions.NONE);
  }

  @Override
  public String title() {
    return "Agent pool " + spec.name();
  }

  @Override
  public AccountSpec account() {
    return cluster.account();
  }

  @Override
  public Optional<String> autoscalerRefusal() {
    return Optional.of("AKS allows no autoscaler while the cluster has Node Auto Provisioning")
        .filter(_ -> cluster.facts().provisionsNodes());
  }

  @Override
  public Limits limits() {
    return Limits.WHILE_AUTOSCALED;
  }

  @Override
  public Optional<MinimumTags> minimumTags() {
    return Optional.of(AksCluster.MINIMUM_TAGS);
  }

  @Override
  public boolean reserves(String key) {
    return key.startsWith("kubernetes.azure.com/");
  }

  @Override
  public void check() {
    if (!spec.name().matches(NodePoolSpec.AKS_NAME)) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.name is %s, but %s. Make this CoralNodePool again with such a name."
              .formatted(spec.name(), NodePoolSpec.AKS_NAME_MESSAGE));
    }
  }

  @Override
  public Optional<LivePool> read() {
    return api.pool(spec.name()).map(found -> new LiveAksPool(this, found));
  }

  @Override
  public Write creation(PoolState wanted) {
    var pool =
        new AgentPoolInner()
            .withTypePropertiesType(AgentPoolType.VIRTUAL_MACHINE_SCALE_SETS)
            .withMode(AgentPoolMode.USER)
            .withVmSize(spec.machineType())
            .withOsDiskSizeGB(spec.diskSizeGiB())
            .withAvailabilityZones(spec.zones())
            .withOrchestratorVersion(spec.version().orElse(null))
            .withOsType(OSType.fromString(word(options.osType())))
            .withOsSku(OSSku.fromString(options.osSku()))
            .withOsDiskType(OSDiskType.fromString(word(options.osDiskType())))
            .withMaxPods(options.maxPods())
            .withVnetSubnetId(options.subnetId())
            .withPodSubnetId(options.podSubnetId())
            .withScaleSetPriority(ScaleSetPriority.fromString(word(options.priority())))
            .withScaleSetEvictionPolicy(
                ScaleSetEvictionPolicy.fromString(word(options.evictionPolicy())))
            .withSpotMaxPrice(spotMaxPrice())
            .withKubeletConfig(
                options.kubelet() == null ? null : KubeletSettings.forAzure(options.kubelet()))
            .withEnableEncryptionAtHost(options.hostEncryption())
            .withEnableFips(options.fips())
            .withEnableNodePublicIp(options.nodePublicIp());
    return write(() -> api.createPool(spec.name(), with(pool, wanted)));
  }

  /** A failure shows in the pool's own state. */
  @Override
  public Optional<String> failureOf(String operation) {
    return Optional.empty();
  }

  AgentPoolInner with(AgentPoolInner pool, PoolState wanted) {
    if (options.mode() != null) {
      pool.withMode(AgentPoolMode.fromString(word(options.mode())));
    }
    if (wanted.maxSurge() != null) {
      pool.withUpgradeSettings(LiveAksPool.upgradeSettings(pool).withMaxSurge(wanted.maxSurge()));
    }
    if (options.drainTimeoutMinutes() != null) {
      pool.withUpgradeSettings(
          LiveAksPool.upgradeSettings(pool)
              .withDrainTimeoutInMinutes(options.drainTimeoutMinutes()));
    }
    if (options.nodeSoakMinutes() != null) {
      pool.withUpgradeSettings(
          LiveAksPool.upgradeSettings(pool)
              .withNodeSoakDurationInMinutes(options.nodeSoakMinutes()));
    }
    boolean autoscaled = wanted.scale().bounds().isPresent();
    // A pool that never autoscaled may lack the field, and adopting it must add nothing.
    if (autoscaled || pool.enableAutoScaling() != null) {
      pool.withEnableAutoScaling(autoscaled);
    }
    // AKS keeps what is left out, so empty labels and taints are sent too.
    return pool.withCount(wanted.scale().size())
        .withMinCount(wanted.scale().minimum())
        .withMaxCount(wanted.scale().maximum())
        .withNodeLabels(wanted.labels())
        .withNodeTaints(wanted.taints().stream().map(NodeTaint::toString).toList())
        .withTags(wanted.tags());
  }

  @Nullable Float spotMaxPrice() {
    return Optional.ofNullable(options.spotMaxPrice()).map(Double::floatValue).orElse(null);
  }

  static Write write(Runnable call) {
    return () -> {
      call.run();
      return Optional.empty();
    };
  }

  /** As Azure and the manifest spell it: Linux. */
  static @Nullable String word(@Nullable Enum<?> constant) {
    return constant == null
        ? null
        : StringUtils.capitalize(constant.name().toLowerCase(Locale.ROOT));
  }
}
