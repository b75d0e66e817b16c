package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.core.model.InstancePool;
import com.oracle.bmc.core.requests.GetInstancePoolRequest;
import com.oracle.bmc.core.requests.ListInstancePoolsRequest;
import com.oracle.bmc.core.responses.GetInstancePoolResponse;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.oci.Operation;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.CloudPool.Limits;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Map;
import java.util.Optional;

/**
 * An existing instance pool of self-managed nodes. Nothing in OCI ties it to a cluster, so it takes
 * the account's leave for the whole compartment.
 */
public record OciInstancePool(OkePool declared, String id) implements CloudPool {
  @Override
  public String title() {
    return "Instance pool " + declared.spec.name();
  }

  @Override
  public AccountSpec account() {
    return declared.account();
  }

  @Override
  public Limits limits() {
    return Limits.NEVER;
  }

  @Override
  public Optional<MinimumTags> minimumTags() {
    return Optional.empty();
  }

  @Override
  public boolean reserves(String key) {
    return false;
  }

  @Override
  public void check() {
    declared.cluster.requireAutoscalerAllowed();
  }

  @Override
  public Optional<LivePool> read() {
    check();
    return find(declared.cluster, id)
        .map(
            found -> {
              String name = found.getInstancePool().getDisplayName();
              // A claim goes by the name, so no pool may answer to two.
              if (!declared.spec.name().equals(name)) {
                throw new Problem(
                    Reason.INVALID_SPEC,
                    "The instance pool of spec.oke.instancePoolId is called %s. Make this CoralNodePool again with that as spec.name, or rename the pool."
                        .formatted(name));
              }
              return new LiveInstancePool(this, found);
            });
  }

  @Override
  public Write creation(PoolState wanted) {
    throw new Problem(
        Reason.INVALID_SPEC,
        "The cluster's compartment has no instance pool %s, and the operator creates none. Correct spec.oke.instancePoolId."
            .formatted(id));
  }

  /** A failure shows in the pool's own state. */
  @Override
  public Optional<String> failureOf(String operation) {
    return Optional.empty();
  }

  /** For the autoscaler. The role is in the pool's defined tag, since it has no labels. */
  public static Optional<PoolSummary> summary(OkeCluster cluster, String id) {
    return find(cluster, id)
        .map(GetInstancePoolResponse::getInstancePool)
        .map(
            pool ->
                new PoolSummary(
                    id,
                    pool.getDisplayName(),
                    RoleTag.roleIn(pool.getDefinedTags())
                        .map(role -> Map.of(AutoscalerRole.LABEL, role))
                        .orElse(Map.of()),
                    requireNonNullElse(pool.getFreeformTags(), Map.of()),
                    RoleTag.allIn(pool.getDefinedTags()),
                    pool.getSize()));
  }

  static Operation operation(String name, String subject) {
    return new Operation(name, subject, "manage instance-pools");
  }

  /** A 404 may be a lost right, which the list then reports. */
  private static Optional<GetInstancePoolResponse> find(OkeCluster cluster, String id) {
    Operation get = operation("GetInstancePool", id);
    Optional<GetInstancePoolResponse> found =
        cluster
            .compute()
            .find(
                get,
                oci ->
                    oci.getInstancePool(
                        GetInstancePoolRequest.builder().instancePoolId(id).build()));
    var list = ListInstancePoolsRequest.builder().compartmentId(cluster.compartment()).build();
    if (found.isEmpty()
        && cluster
            .compute()
            .list(
                operation("ListInstancePools", cluster.compartment()),
                oci -> oci.getPaginators().listInstancePoolsRecordIterator(list))
            .stream()
            .anyMatch(pool -> pool.getId().equals(id))) {
      throw cluster.compute().denied(get);
    }
    return found.filter(
        read ->
            read.getInstancePool().getCompartmentId().equals(cluster.compartment())
                && read.getInstancePool().getLifecycleState()
                    != InstancePool.LifecycleState.Terminated);
  }
}
