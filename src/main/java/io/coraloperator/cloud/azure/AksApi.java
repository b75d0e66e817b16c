package io.coraloperator.cloud.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.http.rest.Response;
import com.azure.resourcemanager.containerservice.fluent.ContainerServiceManagementClient;
import com.azure.resourcemanager.containerservice.fluent.models.AgentPoolInner;
import com.azure.resourcemanager.containerservice.fluent.models.ManagedClusterInner;
import com.azure.resourcemanager.containerservice.models.AgentPoolMode;
import com.azure.resourcemanager.containerservice.models.ManagedClusterOidcIssuerProfile;
import com.azure.resourcemanager.containerservice.models.ManagedClusterSecurityProfile;
import com.azure.resourcemanager.containerservice.models.ManagedClusterSecurityProfileWorkloadIdentity;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.azure.pool.AgentPool;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One AKS cluster in Resource Manager. Writes start a long operation and return at once. */
public final class AksApi {
  private static final String CLUSTER = "Microsoft.ContainerService/managedClusters";
  private static final String POOL = CLUSTER + "/agentPools";

  private final Arm arm;
  private final ContainerServiceManagementClient client;
  private final String group;
  private final String name;
  private final String scope;

  AksApi(Arm arm, ContainerServiceManagementClient client, ClusterId.Aks id) {
    this.arm = arm;
    this.client = client;
    group = id.resourceGroup();
    name = id.name();
    scope = id.toString();
  }

  /** Empty if the cluster or its resource group does not exist. */
  public Optional<ManagedCluster> describe() {
    return arm.find(CLUSTER + "/read", scope, read()).map(ManagedCluster::of);
  }

  /** What {@code az aks get-credentials} would save. */
  public String userKubeconfig() {
    var credentials =
        arm.call(
            CLUSTER + "/listClusterUserCredential/action",
            scope,
            client.getManagedClusters().listClusterUserCredentialsAsync(group, name));
    return new String(credentials.kubeconfigs().getFirst().value(), UTF_8);
  }

  /** Turns on the OIDC issuer and workload identity, and sends all else back as it was read. */
  public void enableWorkloadIdentity() {
    var cluster = arm.call(CLUSTER + "/read", scope, read());
    cluster
        .withOidcIssuerProfile(new ManagedClusterOidcIssuerProfile().withEnabled(true))
        .withSecurityProfile(
            requireNonNullElse(cluster.securityProfile(), new ManagedClusterSecurityProfile())
                .withWorkloadIdentity(
                    new ManagedClusterSecurityProfileWorkloadIdentity().withEnabled(true)));
    start(
        CLUSTER + "/write",
        client
            .getManagedClusters()
            .createOrUpdateWithResponseAsync(group, name, cluster, cluster.etag(), null));
  }

  /** None if the cluster is gone. */
  public List<AgentPool> pools() {
    return wholePools().stream().map(AgentPool::of).toList();
  }

  public List<AgentPoolInner> wholePools() {
    return arm.find(
            POOL + "/read", scope, client.getAgentPools().listAsync(group, name).collectList())
        .orElse(List.of());
  }

  /**
   * Reads a pool afresh and writes the minimum and tags that the function gives it, unless it has
   * changed in between.
   */
  public void updatePool(String poolName, UnaryOperator<AgentPool> update) {
    var found = pool(poolName);
    if (found.isEmpty()) {
      return;
    }
    var pool = found.get();
    var before = AgentPool.of(pool);
    var after = update.apply(before);
    if (!after.equals(before)) {
      pool.withMinCount(after.minimum()).withMaxCount(after.maximum()).withTags(after.tags());
      replacePool(pool);
    }
  }

  public Optional<AgentPoolInner> pool(String poolName) {
    return arm.find(POOL + "/read", scope, client.getAgentPools().getAsync(group, name, poolName));
  }

  /** The names of the System pools that are not on their way out. */
  public List<String> systemPools() {
    var names =
        client
            .getAgentPools()
            .listAsync(group, name)
            .filter(
                pool ->
                    AgentPoolMode.SYSTEM.equals(pool.mode())
                        && !"Deleting".equals(pool.provisioningState()))
            .map(AgentPoolInner::name);
    return arm.call(POOL + "/read", scope, names.collectList());
  }

  /** Fails if somebody has made a pool of that name in the meantime. */
  public void createPool(String poolName, AgentPoolInner pool) {
    start(
        POOL + "/write",
        client
            .getAgentPools()
            .createOrUpdateWithResponseAsync(group, name, poolName, pool, null, "*"));
  }

  /** Fails if the pool has changed since it was read. */
  public void replacePool(AgentPoolInner pool) {
    start(
        POOL + "/write",
        client
            .getAgentPools()
            .createOrUpdateWithResponseAsync(group, name, pool.name(), pool, pool.etag(), null));
  }

  public Optional<String> latestNodeImage(String poolName) {
    return arm.find(
            POOL + "/upgradeProfiles/read",
            scope,
            client.getAgentPools().getUpgradeProfileAsync(group, name, poolName))
        .map(profile -> profile.latestNodeImageVersion());
  }

  public void upgradeNodeImage(String poolName) {
    start(
        POOL + "/upgradeNodeImageVersion/action",
        client.getAgentPools().upgradeNodeImageVersionWithResponseAsync(group, name, poolName));
  }

  /** The nodes are drained within their disruption budgets. */
  public void deletePool(AgentPoolInner pool) {
    start(
        POOL + "/delete",
        client
            .getAgentPools()
            .deleteWithResponseAsync(group, name, pool.name(), null, pool.etag()));
  }

  private Mono<ManagedClusterInner> read() {
    return client.getManagedClusters().getByResourceGroupAsync(group, name);
  }

  /** Reads the reply to its end, which frees the connection. */
  private void start(String action, Mono<Response<Flux<ByteBuffer>>> write) {
    arm.run(action, scope, write.flatMapMany(Response::getValue).then());
  }
}
