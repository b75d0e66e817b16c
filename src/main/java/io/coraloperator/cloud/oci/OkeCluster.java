package io.coraloperator.cloud.oci;

import com.oracle.bmc.containerengine.ContainerEngineClient;
import com.oracle.bmc.containerengine.model.ClusterLifecycleState;
import com.oracle.bmc.containerengine.model.NodePoolLifecycleState;
import com.oracle.bmc.containerengine.requests.GetClusterRequest;
import com.oracle.bmc.containerengine.requests.ListClustersRequest;
import com.oracle.bmc.core.ComputeManagementClient;
import com.oracle.bmc.identity.IdentityClient;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.oci.pool.NodePools;
import io.coraloperator.cloud.oci.pool.OciInstancePool;
import io.coraloperator.cloud.oci.pool.OkePool;
import io.coraloperator.cloud.oci.pool.PoolSummary;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.kube.ClusterAccess;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One OKE cluster through one account, for one reconcile. */
public final class OkeCluster implements CloudCluster {
  public final OciAccount clients;
  public final NodePools pools = new NodePools(this);
  final Region region;
  private final AccountSpec account;
  private final ClusterId.Oke id;
  private final Redactor redactor;
  private final Lazy<ClusterFacts> facts = new Lazy<>(this::describe);

  /** Where the cluster was last seen, which is the only place to confirm that it is gone. */
  private @Nullable String seenIn;

  OkeCluster(
      OciAccount clients,
      AccountSpec account,
      ClusterId.Oke id,
      @Nullable String seenIn,
      Redactor redactor) {
    this.seenIn = seenIn;
    this.clients = clients;
    this.account = account;
    this.id = id;
    this.redactor = redactor;
    region = Region.of(id);
  }

  public AccountSpec account() {
    return account;
  }

  /** Reads nothing. */
  public String ocid() {
    return id.ocid();
  }

  public String regionName() {
    return region.name();
  }

  public String compartment() {
    return facts.get().compartment();
  }

  @Override
  public Optional<String> compartmentId() {
    return Optional.of(compartment());
  }

  /** Only an enhanced cluster has workload identity and node cycling. */
  public boolean isEnhanced() {
    return facts.get().enhanced();
  }

  /** Reads nothing. */
  @Override
  public CloudPool pool(NodePoolSpec spec) {
    return Optional.ofNullable(spec.oke())
        .map(OkePoolOptions::instancePoolId)
        .<CloudPool>map(pool -> new OciInstancePool(new OkePool(this, spec), pool))
        .orElseGet(() -> new OkePool(this, spec));
  }

  /** Every node pool that is not being deleted, whoever made it. */
  public List<PoolSummary> nodePools() {
    return pools
        .all()
        .filter(pool -> pool.getLifecycleState() != NodePoolLifecycleState.Deleting)
        .map(PoolSummary::of)
        .toList();
  }

  @Override
  public ClusterId id() {
    var _ = facts.get();
    return id;
  }

  @Override
  public String kubernetesVersion() {
    return facts.get().version().replaceFirst("^v", "");
  }

  @Override
  public boolean isServedAt(URI server) {
    return facts.get().hosts().values().stream()
        .map(host -> ClusterAccess.endpoint(URI.create("https://" + host)))
        .anyMatch(ClusterAccess.endpoint(server)::equals);
  }

  @Override
  public ClusterAccess access() {
    ClusterAccess reported = OkeSignIn.endpoint(this, facts.get());
    String token = OkeSignIn.token(this);
    redactor.hide(token);
    return ClusterAccess.withToken(reported.server(), reported.ca(), token);
  }

  @Override
  public String accessAdvice() {
    return "%s signs in to the cluster. Grant it \"manage clusters\" in compartment %s, or bind cluster-admin to its OCID."
        .formatted(clients.login.principal(), compartment());
  }

  public Calls<ContainerEngineClient> containerEngine() {
    return clients.containerEngine(region);
  }

  public Calls<ComputeManagementClient> compute() {
    return clients.compute(region);
  }

  public Calls<IdentityClient> identity() {
    return clients.identity(region);
  }

  public String tenancy() {
    return clients.login.tenancy();
  }

  /** The compartment, also of a cluster that is gone. */
  public String lastCompartment() {
    return switch (Read.of(facts)) {
      case Read.Found(ClusterFacts found) -> found.compartment();
      // A cluster never moves, so where it was last seen holds whatever the failure.
      case Read.Failed<ClusterFacts> _, Read.Absent<ClusterFacts> _ ->
          Optional.ofNullable(seenIn).orElseGet(this::compartment);
    };
  }

  public void requireAutoscalerAllowed() {
    if (!account.allowsAutoscalerIn(compartment())) {
      throw new Problem(
          Reason.ACCOUNT_NOT_ALLOWED,
          "The autoscaler's rights cover every instance in compartment %s, and CoralAccount %s does not allow that. Its owner can add the compartment to spec.oci.autoscalerCompartments."
              .formatted(compartment(), clients.name));
    }
  }

  private ClusterFacts describe() {
    var get = new Operation("GetCluster", subject(), "use clusters");
    var answer =
        containerEngine()
            .find(
                get,
                oke -> oke.getCluster(GetClusterRequest.builder().clusterId(id.ocid()).build()))
            .orElseThrow(() -> leftItsCompartment() ? gone() : containerEngine().denied(get));
    seenIn = answer.getCluster().getCompartmentId();
    if (answer.getCluster().getLifecycleState() == ClusterLifecycleState.Deleted) {
      throw gone();
    }
    return ClusterFacts.of(answer.getCluster(), answer.getEtag());
  }

  /** A 404 may be a lost right. A list that works and lacks the cluster cannot be. */
  private boolean leftItsCompartment() {
    String compartment = seenIn;
    if (compartment == null) {
      return false;
    }
    var request = ListClustersRequest.builder().compartmentId(compartment).build();
    return containerEngine()
        .list(
            new Operation("ListClusters", "compartment " + compartment, "use clusters"),
            oke -> oke.getPaginators().listClustersRecordIterator(request))
        .stream()
        .noneMatch(
            cluster ->
                cluster.getId().equals(id.ocid())
                    && cluster.getLifecycleState() != ClusterLifecycleState.Deleted);
  }

  private Problem gone() {
    return new Problem(
        Reason.CLUSTER_NOT_FOUND,
        "OKE cluster %s has been deleted. Delete this resource, or make another for the cluster that replaces it."
            .formatted(id));
  }

  public String subject() {
    return "cluster " + id;
  }
}
