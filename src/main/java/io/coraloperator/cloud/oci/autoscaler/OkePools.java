package io.coraloperator.cloud.oci.autoscaler;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.OkeAutoscalerSpec;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.cloud.oci.pool.OciInstancePool;
import io.coraloperator.cloud.oci.pool.PoolSummary;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The pools that host the autoscaler and that it scales. The manifests say which pools count, and
 * OCI what was applied to them, so neither a plan nor a lost status changes the autoscaler.
 */
final class OkePools {
  /** An entry of the chart's autoscalingGroups, which becomes --nodes=min:max:ocid. */
  record Group(String name, int minSize, int maxSize) {}

  private final AddonContext context;
  private final OkeAutoscalerSpec spec;
  private final Lazy<Set<String>> declared;
  private final Lazy<List<PoolSummary>> live;
  private final Lazy<List<PoolSummary>> adopted;

  OkePools(AddonContext context, Supplier<OkeCluster> cluster, OkeAutoscalerSpec spec) {
    this.context = context;
    this.spec = spec;
    declared =
        new Lazy<>(
            () ->
                context.parts(CoralNodePool.class).stream()
                    .filter(pool -> !pool.isMarkedForDeletion())
                    .map(pool -> pool.getSpec().name())
                    .collect(Collectors.toSet()));
    adopted =
        new Lazy<>(
            () ->
                context.parts(CoralNodePool.class).stream()
                    .filter(pool -> !pool.isMarkedForDeletion())
                    .flatMap(
                        pool ->
                            Optional.ofNullable(pool.getSpec().oke())
                                .map(OkePoolOptions::instancePoolId)
                                .stream())
                    .distinct()
                    .flatMap(id -> OciInstancePool.summary(cluster.get(), id).stream())
                    .toList());
    live =
        new Lazy<>(
            () -> {
              // Looked up first, so a pool that changes during the list wakes the add-on.
              var _ = declared.get();
              return cluster.get().nodePools();
            });
  }

  boolean areInstancePools() {
    return !instancePools().isEmpty();
  }

  List<Group> scaled() {
    return (areInstancePools() ? instancePools() : nodePools())
        .stream().sorted(Comparator.comparing(Group::name)).toList();
  }

  void requireHost() {
    List<PoolSummary> hosts =
        Stream.concat(live.get().stream(), adopted.get().stream())
            .filter(pool -> pool.has(AutoscalerRole.ALLOWED) && pool.size() > 0)
            .toList();
    if (hosts.isEmpty()) {
      throw new Problem(
          Reason.NO_HOSTING_POOL,
          "No node pool of CoralCluster %s hosts the autoscaler. Set spec.oke.autoscaler to allowed on a CoralNodePool with at least one node."
              .formatted(context.resource().clusterName()));
    }
    if (spec.identity() == OkeAutoscalerSpec.Identity.INSTANCE_PRINCIPAL) {
      hosts.stream()
          .filter(pool -> !pool.isTaggedAsHostIn(spec.tagNamespace()))
          .findFirst()
          .ifPresent(
              pool -> {
                throw new Problem(
                    Reason.NO_HOSTING_POOL,
                    "Node pool %s hosts the autoscaler, but its nodes lack the tag %s.%s=allowed and would have no rights. Give the pool's spec.oke.tagNamespace and this spec.clusterAutoscaler.oke.tagNamespace the same value."
                        .formatted(pool.name(), spec.tagNamespace(), AutoscalerRole.TAG));
              });
    }
  }

  String note() {
    if (scaled().isEmpty()) {
      return "No CoralNodePool has autoscaling, so the autoscaler runs no pod until one does.";
    }
    return areInstancePools() && !nodePools().isEmpty()
        ? "The autoscaler cannot scale both instance pools and node pools, so the CoralNodePools with autoscaling are not scaled."
        : "";
  }

  /** A pool that is named in both places has its CoralNodePool's bounds. */
  private List<Group> instancePools() {
    List<Group> own = groups(adopted.get());
    return Stream.concat(
            own.stream(),
            requireNonNullElse(spec.instancePools(), List.<OkeAutoscalerSpec.InstancePool>of())
                .stream()
                .filter(pool -> own.stream().noneMatch(group -> group.name().equals(pool.id())))
                .map(pool -> new Group(pool.id(), pool.minimum(), pool.maximum())))
        .toList();
  }

  private List<Group> nodePools() {
    return groups(live.get());
  }

  private List<Group> groups(List<PoolSummary> pools) {
    return pools.stream()
        .filter(pool -> pool.has(AutoscalerRole.MANAGED) && declared.get().contains(pool.name()))
        .flatMap(
            pool ->
                DeclaredSizes.recordedIn(pool.tags())
                    .flatMap(
                        bounds ->
                            bounds.most().map(most -> new Group(pool.id(), bounds.least(), most)))
                    .stream())
        .toList();
  }
}
