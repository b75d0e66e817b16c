package io.coraloperator.nodepool;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodePoolStatus;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import io.coraloperator.cloud.pool.Setting;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Versions;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** One pool in one reconcile: what it needs in order to be as declared, or gone, in any cloud. */
final class Pool {
  private final NodePoolSpec spec;
  private final ClusterConnection cluster;
  private final ClusterId clusterId;
  private final CloudPool cloud;
  private final PoolTags tags;
  private final boolean clusterHasCoral;
  private final Lazy<Optional<LivePool>> live;
  private final PoolOperations operations;
  private final Lazy<Optional<Setting>> image;
  private final BooleanSupplier holdsChange;
  private final Lazy<Read<Deployment>> agent = new Lazy<>(() -> Read.optional(this::findAgent));

  Pool(
      NodePoolSpec spec,
      ClusterConnection cluster,
      boolean clusterHasCoral,
      Optional<String> operation,
      PoolOperations.Occasion occasion,
      BooleanSupplier holdsChange) {
    this.holdsChange = holdsChange;
    this.spec = spec;
    this.cluster = cluster;
    this.clusterHasCoral = clusterHasCoral;

    clusterId =
        cluster
            .resource()
            .getSpec()
            .clusterId()
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_SPEC,
                        "CoralCluster %s has no clusterResourceId, so it has no cloud to keep pools in. Name another in spec.clusterRef."
                            .formatted(cluster.resource().qualifiedName())));
    cloud = cluster.inCloud().pool(spec);
    tags =
        new PoolTags(
            clusterId, cloud, DeclaredSizes.of(spec), requireNonNullElse(spec.tags(), Map.of()));
    live = new Lazy<>(cloud::read);
    image = new Lazy<>(() -> live.get().flatMap(LivePool::floatingImage));
    operations =
        new PoolOperations(cloud, clusterId.service(), new UpgradeTag(spec), operation, occasion);
  }

  void check() {
    spec.service()
        .filter(block -> !block.equals(clusterId.service()))
        .ifPresent(
            block -> {
              throw new Problem(
                  Reason.INVALID_SPEC,
                  "spec.%s does not apply to an %s cluster. Remove it, or correct spec.clusterRef."
                      .formatted(block.toLowerCase(Locale.ROOT), clusterId.service()));
            });
    tags.check();
    cloud.check();
  }

  Optional<String> latestImage() {
    return image.get().map(setting -> Objects.toString(setting.declared(), null));
  }

  /** Apart from {@link #ensure}, so that a fixed field holds up no other. */
  void checkFixedFields() {
    live.get()
        .filter(pool -> PoolTags.managed(pool.state().tags()))
        .ifPresent(this::refuseFixedChanges);
  }

  private List<FieldChange> upgradeOf(LivePool pool) {
    return Differences.ofUpgrade(
        pool,
        Differences.newerVersion(spec, pool),
        holdsChange.getAsBoolean() ? Optional.empty() : image.get());
  }

  /** No cloud runs nodes that are newer than their control plane. */
  private void requireSupported(Optional<String> version) {
    version.ifPresent(
        declared -> {
          String controlPlane = cluster.described().get().kubernetesVersion();
          if (Versions.compare(declared, controlPlane) > 0) {
            throw new Problem(
                Reason.INVALID_SPEC,
                "spec.kubernetesVersion is %s, but the cluster runs %s. Upgrade the cluster first."
                    .formatted(declared, controlPlane));
          }
        });
  }

  private void requireAutoscalerAllowed(Scale wanted) {
    wanted
        .bounds()
        .flatMap(_ -> cloud.autoscalerRefusal())
        .ifPresent(
            why -> {
              throw new Problem(
                  Reason.INVALID_SPEC,
                  "%s cannot have spec.autoscaling, since %s. Give it a size instead."
                      .formatted(cloud.title(), why));
            });
  }

  private Finding.Needed upgrade(
      LivePool pool, List<FieldChange> fields, Optional<String> version) {
    if (!Setting.differences(pool.upgradable()).isEmpty()) {
      // The new image or template may be meant for the machines that the pool cannot have.
      refuseFixedChanges(pool);
    }
    Finding.Needed upgrade = operations.upgrade(pool, fields, version);
    requireSupported(version);
    return upgrade;
  }

  boolean exists() {
    return live.get().isPresent();
  }

  Finding ensure() {
    return live.get().map(this::keep).orElseGet(this::create);
  }

  /** Follows {@link #ensure}. An upgrade begins only once nothing else is left to update. */
  Finding recordUpgrade() {
    return live.get()
        .filter(
            pool ->
                operations.last().isPresent()
                    && !upgradeOf(pool).isEmpty()
                    && Differences.ofUpdate(pool, wanted(pool, sizing(pool))).isEmpty())
        .map(operations::recordUpgrade)
        .orElse(Finding.FINE);
  }

  Finding remove() {
    LivePool pool = live.get().orElse(null);
    if (pool == null) {
      // A cluster that the cloud cannot find has no pools either, but that proves nothing yet.
      cluster.described().get();
      return Finding.FINE;
    }
    if (!PoolTags.managed(pool.state().tags())) {
      return Finding.fine(cloud.title() + " is somebody else's, and stays.");
    }
    return pool.busy().map(operations::waitWhile).orElseGet(() -> operations.delete(pool));
  }

  Optional<String> operation() {
    return operations.last();
  }

  /** The pool for status; what was {@code last} reported if this reconcile could not read it. */
  Optional<NodePoolStatus.Live> report(Optional<NodePoolStatus.Live> last) {
    return live.known().map(found -> found.map(pool -> report(pool, last))).orElse(last);
  }

  private NodePoolStatus.Live report(LivePool pool, Optional<NodePoolStatus.Live> last) {
    Scale scale = pool.state().scale();
    return new NodePoolStatus.Live(
        pool.id(),
        scale.size(),
        scale.minimum(),
        scale.maximum(),
        sizing(pool, clusterHasCoral || agent.known().orElse(null) instanceof Read.Found)
            .holder()
            .orElse(null),
        pool.version(),
        (image.known().isPresent() ? latestImage() : last.map(NodePoolStatus.Live::latestNodeImage))
            .orElse(null));
  }

  private Finding create() {
    // Tells a missing pool from a missing cluster.
    cluster.described().get();
    PoolState wanted =
        declaredOver(
            new PoolState(
                Sizing.starting(spec, cloud.limits()), Map.of(), Set.of(), null, tags.ofNewPool()));
    requireSupported(spec.version());
    requireAutoscalerAllowed(wanted.scale());
    return operations.create(Differences.ofNewPool(spec, wanted), cloud.creation(wanted));
  }

  private Finding keep(LivePool pool) {
    PoolState now = pool.state();
    if (!spec.adopt() && !PoolTags.managed(now.tags())) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s exists already, and the operator did not make it. To take it over, set spec.adopt to true; with spec.mode Plan, status.plan first shows what would change."
              .formatted(cloud.title()));
    }
    if (!PoolTags.managed(now.tags())) {
      Adoption.requireDeclared(spec, cloud, pool);
      // It may not be the pool that was meant.
      refuseFixedChanges(pool);
    }
    if (pool.busy().isPresent()) {
      return operations.waitWhile(pool.busy().get());
    }

    Sizing sizing = sizing(pool);
    PoolState wanted = wanted(pool, sizing);
    List<FieldChange> update = Differences.ofUpdate(pool, wanted);
    Optional<String> version = Differences.newerVersion(spec, pool);
    List<FieldChange> upgrade = upgradeOf(pool);
    if (now.scale().bounds().isEmpty()) {
      requireAutoscalerAllowed(wanted.scale());
    }
    if (!update.isEmpty() && update.stream().allMatch(field -> pool.mayIgnore(field.path()))) {
      operations.refuseRepeat(update);
    }
    // No cloud scales and upgrades in one operation, so an upgrade waits for a later reconcile.
    if (!update.isEmpty()) {
      return operations
          .update(update, pool.update(wanted, tags.meanwhile(now.tags(), sizing.endsLowering())))
          .andLater(() -> upgrade.isEmpty() ? Finding.needed() : upgrade(pool, upgrade, version));
    }
    if (!upgrade.isEmpty() || (pool.mayHideFailedUpgrade() && operations.failure().isPresent())) {
      return upgrade(pool, upgrade, version);
    }
    return operations.forgetThen(() -> asDeclared(pool, sizing));
  }

  private Finding asDeclared(LivePool pool, Sizing sizing) {
    if (pool.trouble().isPresent()) {
      throw new Problem(Reason.POOL_FAILED, pool.trouble().get());
    }
    if (agent.known().orElse(null) instanceof Read.Failed(Interruption problem)) {
      throw problem.saying(
          "%s keeps sizes other than the manifest's, because the operator cannot tell whether Coral's agent set them. %s To leave them to others, set spec.ignoreSizeDrift."
              .formatted(cloud.title(), problem.getMessage()));
    }
    return Finding.fine((sizing.note() + " " + pool.note()).strip());
  }

  private PoolState wanted(LivePool pool, Sizing sizing) {
    PoolState now = pool.state();
    return declaredOver(
        new PoolState(
            sizing.wanted(),
            now.labels(),
            now.taints(),
            now.maxSurge(),
            tags.wanted(now.tags(), sizing.endsLowering())));
  }

  private void refuseFixedChanges(LivePool pool) {
    List<FieldChange> changed = Setting.differences(pool.fixed());
    if (!changed.isEmpty()) {
      throw new Problem(
          Reason.FIXED_FIELD_CHANGED,
          "%s cannot change these fields, and is never replaced: %s. Declare the pool's own values, or add a pool with another name and then delete this one."
              .formatted(
                  cloud.title(),
                  changed.stream().map(field -> "spec." + field).collect(joining("; "))));
    }
  }

  /** The same sizes and tags, with the manifest's labels, taints and surge. */
  private PoolState declaredOver(PoolState base) {
    Map<String, String> labels = new HashMap<>(base.labels());
    labels.keySet().removeIf(key -> !cloud.reserves(key));
    labels.putAll(requireNonNullElse(spec.labels(), Map.of()));
    Set<NodeTaint> taints = new LinkedHashSet<>(requireNonNullElse(spec.taints(), List.of()));
    base.taints().stream().filter(taint -> cloud.reserves(taint.key())).forEach(taints::add);
    String surge =
        spec.maxSurge() == null ? base.maxSurge() : spec.maxSurge().getValue().toString();
    return new PoolState(base.scale(), labels, taints, surge, base.tags());
  }

  private Sizing sizing(LivePool pool) {
    var declared = sizing(pool, clusterHasCoral);
    var withCoral = sizing(pool, true);
    // An agent that no manifest declares is looked for only when a write would undo its work.
    if (declared.wanted().equals(withCoral.wanted())) {
      return declared;
    }
    if (spec.bounds().isPresent()
        && pool.state().scale().bounds().isEmpty()
        && cloud.autoscalerRefusal().isPresent()) {
      return new Sizing(spec, cloud.limits(), cloud.minimumTags(), pool.state(), false, true);
    }
    return switch (agent.get()) {
      case Read.Absent<Deployment> _ -> declared;
      case Read.Found<Deployment> _, Read.Failed<Deployment> _ -> withCoral;
    };
  }

  private Sizing sizing(LivePool pool, boolean hasCoral) {
    return new Sizing(spec, cloud.limits(), cloud.minimumTags(), pool.state(), hasCoral);
  }

  private Optional<Deployment> findAgent() {
    return new LiveObjects(cluster.target())
        .get(Deployment.class, VendorNames.AGENT, VendorNames.AGENT);
  }
}
