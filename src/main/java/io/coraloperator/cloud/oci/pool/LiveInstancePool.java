package io.coraloperator.cloud.oci.pool;

import static java.util.Objects.requireNonNullElse;

import com.oracle.bmc.core.ComputeManagementClient;
import com.oracle.bmc.core.model.InstancePool;
import com.oracle.bmc.core.model.UpdateInstancePoolDetails;
import com.oracle.bmc.core.requests.TerminateInstancePoolRequest;
import com.oracle.bmc.core.requests.UpdateInstancePoolRequest;
import com.oracle.bmc.core.responses.GetInstancePoolResponse;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.pool.CloudPool.Write;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import io.coraloperator.cloud.pool.Setting;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** An instance pool as it was read. Only its size and tags are the operator's to change. */
record LiveInstancePool(OciInstancePool named, GetInstancePoolResponse read) implements LivePool {
  @Override
  public String id() {
    return named.id();
  }

  @Override
  public PoolState state() {
    return new PoolState(
        new Scale(pool().getSize(), Optional.empty()),
        Map.of(),
        Set.of(),
        null,
        requireNonNullElse(pool().getFreeformTags(), Map.of()));
  }

  /** OCI does not know what its instances run. */
  @Override
  public String version() {
    return "";
  }

  @Override
  public Optional<String> busy() {
    return Optional.of(pool().getLifecycleState())
        .filter(state -> state != InstancePool.LifecycleState.Running)
        .map(state -> state.name().toLowerCase(Locale.ROOT));
  }

  @Override
  public Optional<String> trouble() {
    return Optional.empty();
  }

  @Override
  public String note() {
    return role().role() == AutoscalerRole.ALLOWED
        ? "To host the autoscaler, its nodes must register with the label %s=allowed, and its older instances need the tag %s."
            .formatted(AutoscalerRole.LABEL, role())
        : "";
  }

  @Override
  public List<String> undeclared() {
    return named.declared().undeclaredRole(RoleTag.roleIn(pool().getDefinedTags()));
  }

  @Override
  public List<Setting> fixed() {
    return List.of();
  }

  @Override
  public List<Setting> changeable() {
    return List.of(
        new Setting(
            "oke.autoscaler",
            hasRoleTag() ? null : role(),
            RoleTag.allIn(pool().getDefinedTags())));
  }

  @Override
  public List<Setting> upgradable() {
    return List.of();
  }

  @Override
  public Write update(PoolState wanted, Map<String, String> tagsMeanwhile) {
    var details = UpdateInstancePoolDetails.builder().freeformTags(wanted.tags());
    if (wanted.scale().size() != pool().getSize()) {
      details.size(wanted.scale().size());
    }
    if (!hasRoleTag()) {
      named.declared().requireRole();
      details.definedTags(role().over(pool().getDefinedTags()));
    }
    var request =
        UpdateInstancePoolRequest.builder()
            .instancePoolId(id())
            .ifMatch(read.getEtag())
            .updateInstancePoolDetails(details.build())
            .build();
    return write("UpdateInstancePool", oci -> oci.updateInstancePool(request));
  }

  @Override
  public Write upgrade(Optional<String> version) {
    throw new Problem(
        Reason.INVALID_SPEC,
        "%s gets its version from its instance configuration. Remove spec.kubernetesVersion."
            .formatted(named.title()));
  }

  @Override
  public Write deletion() {
    var request =
        TerminateInstancePoolRequest.builder().instancePoolId(id()).ifMatch(read.getEtag()).build();
    return write("TerminateInstancePool", oci -> oci.terminateInstancePool(request));
  }

  private <T> Write write(String operation, Function<ComputeManagementClient, T> call) {
    return () -> {
      var _ =
          named.declared().cluster.compute().call(OciInstancePool.operation(operation, id()), call);
      return Optional.empty();
    };
  }

  private boolean hasRoleTag() {
    return role().isIn(pool().getDefinedTags());
  }

  private RoleTag role() {
    return named.declared().roleTag;
  }

  private InstancePool pool() {
    return read.getInstancePool();
  }
}
