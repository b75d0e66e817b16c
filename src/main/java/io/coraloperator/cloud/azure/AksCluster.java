package io.coraloperator.cloud.azure;

import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.azure.identity.ManagedIdentities;
import io.coraloperator.cloud.azure.identity.RoleAssignments;
import io.coraloperator.cloud.azure.identity.RoleDefinitions;
import io.coraloperator.cloud.azure.pool.AksPool;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.kube.ClusterAccess;
import io.coraloperator.kube.Kubeconfig;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import java.net.URI;
import java.util.Objects;
import java.util.stream.Stream;

/** One AKS cluster through one account, for one reconcile. */
public final class AksCluster implements CloudCluster {
  public static final MinimumTags MINIMUM_TAGS = MinimumTags.separatedBy('_');

  /** The same in every Azure cloud. The audience that a kubeconfig names is never used. */
  private static final String AKS_AUDIENCE = "6dae42f8-4368-4678-94ff-3960e28e3630";

  private final AzureAccount clients;
  private final AccountSpec account;
  private final ClusterId.Aks declaredId;
  private final Redactor redactor;
  private final Lazy<ManagedCluster> described = new Lazy<>(this::describe);

  AksCluster(
      AzureAccount clients, AccountSpec account, ClusterId.Aks declaredId, Redactor redactor) {
    this.clients = clients;
    this.account = account;
    this.declaredId = declaredId;
    this.redactor = redactor;
  }

  public AccountSpec account() {
    return account;
  }

  public ManagedCluster facts() {
    return described.get();
  }

  public AksApi api() {
    return clients.aks(declaredId);
  }

  @Override
  public CloudPool pool(NodePoolSpec spec) {
    return new AksPool(this, spec);
  }

  /** Those in the cluster's resource group. */
  public ManagedIdentities identities() {
    return identities(declaredId.subscription(), declaredId.resourceGroup());
  }

  public ManagedIdentities identities(String subscription, String group) {
    return clients.identities(subscription, group);
  }

  public RoleDefinitions roles() {
    return clients.roles;
  }

  public RoleAssignments assignments() {
    return clients.assignments;
  }

  @Override
  public ClusterId id() {
    return facts().id();
  }

  @Override
  public String kubernetesVersion() {
    return facts().kubernetesVersion();
  }

  @Override
  public boolean isServedAt(URI server) {
    if (facts().hosts().stream().anyMatch(server.getHost()::equalsIgnoreCase)) {
      return true;
    }
    return switch (Read.of(this::reported)) {
      case Read.Found(ClusterAccess access) ->
          access.endpoint().equals(ClusterAccess.endpoint(server));
      case Read.Failed(Interruption problem) when !problem.reason().needsPerson() -> throw problem;
      // An account that is given no kubeconfig has only the cluster's hosts to go by.
      case Read.Failed<ClusterAccess> _, Read.Absent<ClusterAccess> _ -> false;
    };
  }

  @Override
  public ClusterAccess access() {
    ClusterAccess access = reported();
    if (facts().entra()) {
      String token = clients.signIn.token(AKS_AUDIENCE).blockOptional().orElseThrow();
      access = ClusterAccess.withToken(access.server(), access.ca(), token);
    }
    Stream.of(access.token(), access.clientKey()).filter(Objects::nonNull).forEach(redactor::hide);
    return access;
  }

  @Override
  public String accessAdvice() {
    return facts().entra()
        ? "The operator signs in as client %s of CoralAccount %s. With Azure RBAC, run: az role assignment create --assignee %1$s --role \"Azure Kubernetes Service RBAC Cluster Admin\" --scope %s. Otherwise bind cluster-admin to its object id."
            .formatted(clients.signIn.clientId, clients.signIn.account, id())
        : "The operator signs in as the cluster's local account clusterUser. Give it these rights with a ClusterRoleBinding, or name a kubeconfig in kubeconfigSecretRef.";
  }

  /**
   * Read once for each revision of the cluster, since rotating its certificates makes a new one.
   */
  private ClusterAccess reported() {
    String key = declaredId.key() + " " + facts().revision();
    ClusterAccess access = clients.endpoints.getIfPresent(key);
    if (access == null) {
      access = parse(api().userKubeconfig());
      clients.endpoints.put(key, access);
    }
    return access;
  }

  private ClusterAccess parse(String kubeconfig) {
    String source = "Azure's answer for " + declaredId;
    if (!facts().entra()
        && Kubeconfig.parse(kubeconfig, source, redactor) instanceof Kubeconfig.Inline local) {
      return local.access();
    }
    return ClusterAccess.serverIn(kubeconfig, source);
  }

  private ManagedCluster describe() {
    return api()
        .describe()
        .orElseThrow(
            () ->
                new Problem(
                    Reason.CLUSTER_NOT_FOUND,
                    "Azure has no cluster %s. Check clusterResourceId against az aks list --query [].id."
                        .formatted(declaredId)));
  }
}
