package io.coraloperator.cloud.azure;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.containerservice.fluent.models.ManagedClusterInner;
import com.azure.resourcemanager.containerservice.models.ManagedClusterSkuName;
import com.azure.resourcemanager.containerservice.models.NodeProvisioningMode;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.azure.pool.AgentPool;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An AKS cluster as Azure describes it.
 *
 * @param id in the letter case that Azure has
 * @param issuer absent while the OIDC issuer is off
 * @param hosts the public and private names of its API server
 * @param entra whether people sign in to it through Entra, and not with a local account
 * @param provisionsNodes whether Node Auto Provisioning is on
 * @param state the provisioning state, such as Succeeded or Updating
 * @param revision changes with every operation on the cluster
 */
public record ManagedCluster(
    ClusterId.Aks id,
    String location,
    String kubernetesVersion,
    @Nullable String issuer,
    boolean workloadIdentity,
    List<String> hosts,
    boolean entra,
    boolean automatic,
    boolean provisionsNodes,
    String state,
    String revision,
    List<AgentPool> pools) {

  static ManagedCluster of(ManagedClusterInner cluster) {
    return new ManagedCluster(
        (ClusterId.Aks) ClusterId.parse(cluster.id()),
        cluster.location(),
        requireNonNullElse(cluster.currentKubernetesVersion(), cluster.kubernetesVersion()),
        Optional.ofNullable(cluster.oidcIssuerProfile())
            .filter(profile -> Boolean.TRUE.equals(profile.enabled()))
            .map(profile -> profile.issuerUrl())
            .orElse(null),
        Optional.ofNullable(cluster.securityProfile())
            .map(profile -> profile.workloadIdentity())
            .map(setting -> setting.enabled())
            .orElse(false),
        Stream.of(cluster.fqdn(), cluster.privateFqdn()).filter(Objects::nonNull).toList(),
        cluster.aadProfile() != null,
        cluster.sku() != null && ManagedClusterSkuName.AUTOMATIC.equals(cluster.sku().name()),
        cluster.nodeProvisioningProfile() != null
            && NodeProvisioningMode.AUTO.equals(cluster.nodeProvisioningProfile().mode()),
        cluster.provisioningState(),
        cluster.resourceUid() + "/" + cluster.etag(),
        Stream.ofNullable(cluster.agentPoolProfiles())
            .flatMap(List::stream)
            .map(AgentPool::of)
            .toList());
  }

  public boolean busy() {
    return isRunning(state);
  }

  public static boolean isRunning(String provisioningState) {
    return !Set.of("Succeeded", "Failed", "Canceled").contains(provisioningState);
  }
}
