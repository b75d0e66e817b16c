package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.Kubeconfigs;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A test's handle on one managed cluster. */
public final class AksCluster {
  private static final String CLIENT_ID = "azure.workload.identity/client-id";
  private static final String AGENT = "system:serviceaccount:zoorik-agent:zoorik-agent";

  private final Tenant tenant;
  private final String subscription;
  private final String group;
  private final String name;
  private final ClusterHost host;
  private final String issuer;
  private volatile boolean operatorIsAdmin = true;

  AksCluster(Tenant tenant, String subscription, String group, String name, ClusterHost host) {
    this.tenant = tenant;
    this.subscription = subscription;
    this.group = group;
    this.name = name;
    this.host = host;
    issuer =
        "https://%s.oic.prod-aks.azure.com/%s/%s/"
            .formatted(ManagedClusters.LOCATION, tenant.id(), UUID.randomUUID());
  }

  public String id() {
    return groupId() + "/providers/Microsoft.ContainerService/managedClusters/" + name;
  }

  public String name() {
    return name;
  }

  public String subscription() {
    return subscription;
  }

  public String subscriptionId() {
    return "/subscriptions/" + subscription;
  }

  public String groupId() {
    return subscriptionId() + "/resourceGroups/" + group;
  }

  public String issuer() {
    return issuer;
  }

  public String poolId(String pool) {
    return id() + "/agentPools/" + pool;
  }

  /** Where the vendor's tools put the agent's identity. */
  public String agentIdentityId() {
    return groupId()
        + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/zoorik-agent-"
        + name;
  }

  public AksCluster withoutWorkloadIdentity() {
    return change(
        properties -> {
          properties.putObject("oidcIssuerProfile").put("enabled", false);
          properties.putObject("securityProfile");
        });
  }

  /** Its kubeconfigs then have the private name, and the cluster has this public one too. */
  public AksCluster withPublicName(String publicName) {
    return change(
        properties ->
            properties.put("privateFQDN", host.endpoint().getHost()).put("fqdn", publicName));
  }

  /** The Automatic tier. What it forbids inside the cluster is for the test to set up. */
  public void makeAutomatic() {
    synchronized (tenant) {
      tenant
          .clusters
          .store
          .require(id())
          .putObject("sku")
          .put("name", "Automatic")
          .put("tier", "Standard");
    }
  }

  /** No Entra sign-in: the user's kubeconfig holds a credential of its own. */
  public AksCluster withLocalAccounts() {
    return change(properties -> properties.remove("aadProfile"));
  }

  /** Whether the tenant's application has rights inside the cluster, as it has at first. */
  public void operatorIsAdmin(boolean admin) {
    operatorIsAdmin = admin;
  }

  /** Adds a user pool. The properties are those of an agent pool PUT. */
  public void addPool(String pool, Map<String, ?> properties) {
    synchronized (tenant) {
      tenant.pools.add(poolId(pool), (ObjectNode) Json.tree(properties));
    }
  }

  /** The properties of a pool. */
  public JsonNode pool(String pool) {
    return tenant.get(poolId(pool)).orElseThrow().path("properties");
  }

  /** The autoscaler's move. It works on the scale set, and so leaves the etag as it is. */
  public void autoscale(String pool, int count) {
    synchronized (tenant) {
      tenant.pools.store.require(poolId(pool)).withObjectProperty("properties").put("count", count);
    }
  }

  /** What an operation of AKS's own does to a pool's properties. */
  public void alterPool(String pool, Consumer<ObjectNode> change) {
    synchronized (tenant) {
      tenant.operations.finishDue();
      var properties = tenant.pools.store.require(poolId(pool)).withObjectProperty("properties");
      change.accept(properties);
      AgentPools.touch(properties);
    }
  }

  /** AKS's own background work, which blocks writes. */
  public void busyFor(Duration time) {
    synchronized (tenant) {
      tenant.operations.start(id(), time, () -> {});
    }
  }

  /** What {@code az aks get-credentials} writes for a cluster with Entra sign-in. */
  public String kubeloginKubeconfig() {
    return kubeloginKubeconfig(Entra.AKS_AUDIENCE);
  }

  public String kubeloginKubeconfig(String serverId) {
    return Kubeconfigs.exec(
        name,
        host,
        "kubelogin",
        "get-token --environment AzurePublicCloud --server-id %s --client-id 80faf920-1908-4b52-b5ef-a8e7bedfc67a --tenant-id %s --login devicecode"
            .formatted(serverId, tenant.id()));
  }

  /** The actions that the agent's service account could perform on this cluster right now. */
  public Set<String> agentActions() {
    synchronized (tenant) {
      return tenant.identities.store.under(subscriptionId()).stream()
          .filter(
              identity -> tenant.credentials.trusts(identity.path("id").asText(), issuer, AGENT))
          .map(identity -> identity.at("/properties/principalId").asText())
          .flatMap(principal -> tenant.assignments.actions(principal, id()))
          .collect(Collectors.toSet());
    }
  }

  /** Deletes the cluster. Its resource group, and any identity there, stay. */
  public void delete() {
    synchronized (tenant) {
      tenant.clusters.store.remove(id());
      tenant.pools.store.removeUnder(id());
    }
    host.shutDown();
  }

  public void deleteResourceGroup() {
    tenant.deleteGroup(subscription, group);
    host.shutDown();
  }

  ClusterHost host() {
    return host;
  }

  Optional<ClusterHost.Principal> signIn() {
    return has("/aadProfile/managed")
        ? Optional.of(new ClusterHost.Principal(tenant.application().objectId(), operatorIsAdmin))
        : Optional.empty();
  }

  Map<String, String> podEnvironment(ClusterHost.PodAccount account) {
    var clientId = account.annotations().get(CLIENT_ID);
    if (clientId == null || !has(ManagedClusters.WORKLOAD_IDENTITY)) {
      return Map.of();
    }
    return Map.of(
        "AZURE_CLIENT_ID",
        clientId,
        "AZURE_TENANT_ID",
        tenant.id(),
        "AZURE_FEDERATED_TOKEN_FILE",
        "/var/run/secrets/azure/tokens/azure-identity-token");
  }

  private boolean has(String flag) {
    return tenant.get(id()).map(c -> c.path("properties").at(flag).asBoolean()).orElse(false);
  }

  private AksCluster change(Consumer<ObjectNode> change) {
    synchronized (tenant) {
      change.accept(tenant.clusters.store.require(id()).withObjectProperty("properties"));
      tenant.clusters.touch(id());
    }
    return this;
  }

  /** As zoorikctl leaves a cluster. */
  public void turnOnNodeAutoProvisioning() {
    synchronized (tenant) {
      tenant
          .clusters
          .store
          .require(id())
          .withObject("/properties/nodeProvisioningProfile")
          .put("mode", "Auto");
    }
  }
}
