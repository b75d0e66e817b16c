package io.coraloperator.nodepool;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.CoralNodePool;
import io.coraloperator.api.NodePoolStatus;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.cluster.Absence;
import io.coraloperator.cluster.Job;
import io.coraloperator.cluster.PartContext;
import io.coraloperator.engine.Bursts;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Step;
import io.coraloperator.engine.Summary;
import io.coraloperator.engine.Work;
import io.coraloperator.target.pool.Declared;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pass over a CoralNodePool. */
final class PoolWork implements Work {
  private final CoralNodePool resource;
  private final PartContext<CoralNodePool> context;
  private final Claim claim;
  private final Once<Pool> pool;
  private final Once<Absence> absence;
  private final Optional<String> lastOperation;

  PoolWork(
      CoralNodePool resource,
      PartContext<CoralNodePool> context,
      Predicate<CoralCluster> hasCoral) {
    this.resource = resource;

    this.context = context;
    this.claim = context.claim(Job.of(this::requireAccess, _ -> true));
    NodePoolStatus last = resource.lastStatus();
    lastOperation =
        Optional.ofNullable(last.operation())
            .filter(_ -> resource.getMetadata().getGeneration().equals(last.observedGeneration()));

    pool =
        new Once<>(
            () ->
                new Pool(
                    resource.getSpec(),
                    context.cluster(),
                    hasCoral.test(context.cluster().resource()),
                    lastOperation,
                    resource.newlyAsked()));
    absence = new Once<>(() -> new Absence(context.cluster(), last.notFoundSince()));
  }

  private void requireAccess() {
    pool.get();
    context.cluster().described().get();
  }

  @Override
  public List<Step> ensure() {
    Step allowed = Step.check("the cluster's cloud account", () -> pool.get().check());
    Step held = claim.step().needs(allowed);
    return List.of(
        allowed,
        held,
        new Step("the node pool", () -> pool.get().ensure()).needs(held).owning(),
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
  public String clusterName() {
    return "CoralCluster " + resource.clusterName();
  }

  @Override
  public boolean clusterIsGone() {
    return context.cluster().seemsGone();
  }

  @Override
  public Bursts bursts() {
    return context.bursts();
  }

  @Override
  public Claim claim() {
    return claim;
  }

  @Override
  public NodePoolStatus status(
      Summary summary, ClaimRecord claimRecord, @Nullable RemovalRecord removal) {
    NodePoolStatus last = resource.lastStatus();
    Optional<NodePoolStatus.Live> lastLive = Optional.ofNullable(last.live());
    return new NodePoolStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.plan(),
        summary.lastHandledReconcileAt(),
        claimRecord,
        removal,
        Declared.of(resource.getSpec()).toString(),
        pool.known().map(seen -> seen.report(lastLive)).orElse(lastLive).orElse(null),
        pool.known().map(Pool::operation).orElse(lastOperation).orElse(null),
        absence.known().map(Absence::since).orElse(null));
  }
}
