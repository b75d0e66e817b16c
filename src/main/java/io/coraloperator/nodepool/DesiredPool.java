package io.coraloperator.nodepool;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.AksPoolOptions;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.api.nodepool.NodePoolStatus;
import io.coraloperator.cloud.ClusterAbsence;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.fleet.ClaimRules;
import io.coraloperator.fleet.DesiredPart;
import io.coraloperator.fleet.PartContext;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a CoralNodePool should have, as steps for one reconcile, and the status that they come to.
 */
final class DesiredPool extends DesiredPart<CoralNodePool> {

  private final Claim claim;
  private final Lazy<Pool> pool;
  private final Lazy<ClusterAbsence> absence;
  private final Optional<String> lastOperation;

  DesiredPool(
      CoralNodePool resource,
      PartContext<CoralNodePool> parent,
      Predicate<CoralCluster> hasCoral,
      RunContext context) {
    super(resource, parent);
    this.claim = parent.claim(ClaimRules.of(this::requireAccess, _ -> true));
    NodePoolStatus last = resource.lastStatus();
    lastOperation = Optional.ofNullable(last.operation()).filter(_ -> !resource.hasNewSpec());

    pool =
        new Lazy<>(
            () ->
                new Pool(
                    resource.getSpec(),
                    parent.cluster(),
                    hasCoral.test(parent.cluster().resource()),
                    lastOperation,
                    occasion(),
                    context::holdsChange));
    absence = new Lazy<>(() -> new ClusterAbsence(parent.cluster(), last.notFoundSince()));
  }

  private PoolOperations.Occasion occasion() {
    if (!resource.newlyAsked()) {
      return PoolOperations.Occasion.CHECK;
    }
    return resource
            .request()
            .reconcileAt()
            .filter(value -> !value.equals(resource.lastStatus().lastHandledReconcileAt()))
            .isPresent()
        ? PoolOperations.Occasion.REQUEST
        : PoolOperations.Occasion.EDIT;
  }

  private void requireAccess() {
    pool.get();
    parent.cluster().described().get();
  }

  @Override
  public List<Step> ensure() {
    Step allowed = Step.check("the cluster's cloud account", () -> pool.get().check());
    Step held = claim.step().needs(allowed);
    return List.of(
        allowed,
        held,
        new Step("the node pool", () -> pool.get().ensure()).needs(held).owning(),
        Step.check("the pool's fixed fields", () -> pool.get().checkFixedFields()).needs(held),
        new Step("the record of the upgrade", () -> pool.get().recordUpgrade()).needs(held));
  }

  @Override
  public List<Step> remove() {
    return List.of(
        Step.branch(
            "the node pool",
            steps ->
                steps.add(
                    absence.get().suspected()
                        ? absence.get().confirmation()
                        : new Step("the node pool", () -> pool.get().remove()))));
  }

  @Override
  public String atStake() {
    return "the %s and all its nodes".formatted(resource.claimed());
  }

  @Override
  public boolean isInstalled() {
    return pool.get().exists();
  }

  @Override
  public Optional<String> floatingVersion() {
    if (Optional.ofNullable(resource.getSpec().aks()).map(AksPoolOptions::nodeImage).isEmpty()) {
      return Optional.empty();
    }
    // The steps report a failure, which is no change.
    return Read.optional(() -> pool.get().latestImage()) instanceof Read.Found(String image)
        ? Optional.of(image)
        : Optional.ofNullable(resource.lastStatus().live())
            .map(NodePoolStatus.Live::latestNodeImage);
  }

  @Override
  public Claim claim() {
    return claim;
  }

  @Override
  public NodePoolStatus status(
      CommonStatus summary,
      ClaimRecord claimRecord,
      @Nullable RemovalRecord removal,
      @Nullable RolloutRecord rollout) {
    NodePoolStatus last = resource.lastStatus();
    Optional<NodePoolStatus.Live> lastLive = Optional.ofNullable(last.live());
    return new NodePoolStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.plan(),
        summary.lastHandledReconcileAt(),
        claimRecord,
        removal,
        rollout,
        DeclaredSizes.of(resource.getSpec()).toString(),
        pool.known().map(seen -> seen.report(lastLive)).orElse(lastLive).orElse(null),
        pool.known().map(Pool::operation).orElse(lastOperation).orElse(null),
        absence.known().map(ClusterAbsence::since).orElse(null));
  }
}
