package io.coraloperator.cloud.azure.pool;

import com.azure.resourcemanager.containerservice.fluent.models.AgentPoolInner;
import com.azure.resourcemanager.containerservice.models.ManagedClusterAgentPoolProfile;
import io.coraloperator.cloud.Tags;
import io.coraloperator.cloud.azure.ManagedCluster;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The size limits of an AKS agent pool.
 *
 * @param minimum absent, like the maximum, unless the pool is autoscaled
 * @param tags looked up in any letter case
 * @param state the provisioning state, such as Succeeded or Updating
 */
public record AgentPool(
    String name,
    @Nullable Integer minimum,
    @Nullable Integer maximum,
    Map<String, String> tags,
    String state) {

  public static AgentPool of(ManagedClusterAgentPoolProfile pool) {
    boolean autoscaled = Boolean.TRUE.equals(pool.enableAutoScaling());
    return new AgentPool(
        pool.name(),
        autoscaled ? pool.minCount() : null,
        autoscaled ? pool.maxCount() : null,
        Tags.anyCase(pool.tags()),
        pool.provisioningState());
  }

  public static AgentPool of(AgentPoolInner pool) {
    boolean autoscaled = Boolean.TRUE.equals(pool.enableAutoScaling());
    return new AgentPool(
        pool.name(),
        autoscaled ? pool.minCount() : null,
        autoscaled ? pool.maxCount() : null,
        Tags.anyCase(pool.tags()),
        pool.provisioningState());
  }

  public AgentPool with(@Nullable Integer newMinimum, Map<String, String> newTags) {
    return new AgentPool(name, newMinimum, maximum, newTags, state);
  }

  public boolean busy() {
    return ManagedCluster.isRunning(state);
  }
}
