package io.coraloperator.cloud.azure.pool;

import com.azure.resourcemanager.containerservice.fluent.models.AgentPoolInner;
import com.azure.resourcemanager.containerservice.models.AgentPoolMode;
import com.azure.resourcemanager.containerservice.models.AgentPoolType;
import com.azure.resourcemanager.containerservice.models.OSType;
import com.azure.resourcemanager.containerservice.models.ScaleSetPriority;
import io.coraloperator.api.nodepool.AksPoolOptions;
import io.coraloperator.cloud.azure.AksCluster;
import io.coraloperator.cloud.survey.FoundPool;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/** A cluster's agent pools, as manifests would declare them. */
public final class AgentPoolSurvey {
  private AgentPoolSurvey() {}

  public static List<FoundPool> of(AksCluster cluster) {
    return cluster.api().wholePools().stream()
        .filter(live -> !"Deleting".equals(live.provisioningState()))
        .map(
            live -> {
              var pool = new AksPool(cluster, FoundPool.named(live.name()));
              return new FoundPool(
                  live.name(),
                  pool,
                  new LiveAksPool(pool, live),
                  machines(live),
                  false,
                  Optional.of(
                          "it has the type VirtualMachines, and the operator keeps only scale set pools")
                      .filter(
                          _ -> AgentPoolType.VIRTUAL_MACHINES.equals(live.typePropertiesType())));
            })
        .toList();
  }

  private static FoundPool.Machines machines(AgentPoolInner pool) {
    boolean spot = ScaleSetPriority.SPOT.equals(pool.scaleSetPriority());
    return new FoundPool.Machines(
        pool.vmSize(),
        pool.osDiskSizeGB(),
        FoundPool.sorted(pool.availabilityZones()),
        new AksPoolOptions(
            AgentPoolMode.SYSTEM.equals(pool.mode()) ? AksPoolOptions.Mode.SYSTEM : null,
            OSType.WINDOWS.equals(pool.osType()) ? AksPoolOptions.OsType.WINDOWS : null,
            Objects.toString(pool.osSku(), null),
            constant(AksPoolOptions.OsDiskType.class, pool.osDiskType()),
            pool.maxPods(),
            pool.vnetSubnetId(),
            pool.podSubnetId(),
            spot ? AksPoolOptions.Priority.SPOT : null,
            spot
                ? constant(AksPoolOptions.EvictionPolicy.class, pool.scaleSetEvictionPolicy())
                : null,
            spot && pool.spotMaxPrice() != null
                ? Double.valueOf(pool.spotMaxPrice().toString())
                : null,
            pool.kubeletConfig() == null ? null : KubeletSettings.of(pool.kubeletConfig()),
            ifOn(pool.enableEncryptionAtHost()),
            ifOn(pool.enableFips()),
            ifOn(pool.enableNodePublicIp()),
            LiveAksPool.upgradeSettings(pool).drainTimeoutInMinutes(),
            LiveAksPool.upgradeSettings(pool).nodeSoakDurationInMinutes(),
            null),
        null,
        null);
  }

  private static <E extends Enum<E>> @Nullable E constant(Class<E> type, @Nullable Object word) {
    return EnumUtils.getEnumIgnoreCase(type, Objects.toString(word, ""));
  }

  private static @Nullable Boolean ifOn(@Nullable Boolean setting) {
    return Boolean.TRUE.equals(setting) ? setting : null;
  }
}
