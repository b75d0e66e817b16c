package io.coraloperator.preview;

import io.coraloperator.api.plan.CoralPlan;
import io.coraloperator.api.plan.PlanStatus;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.operator.ManagedController;
import io.coraloperator.operator.RequestController;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.status.ResourceWriter;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.StaleView;
import io.coraloperator.plan.Verdict;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.quarkus.arc.All;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ObjectUtils;
import org.jboss.logging.Logger;

/**
 * The controller of CoralPlans. It writes their status, deletes them when their time is up, and
 * changes nothing else.
 */
@Singleton
@ControllerConfiguration(name = "coralplan")
public final class PlanReconciler extends RequestController<CoralPlan> {
  private static final Logger LOG = Logger.getLogger(PlanReconciler.class);
  private static final Duration LIFETIME = Duration.ofMinutes(15);
  private static final Duration LIFETIME_IF_REFUSED = Duration.ofMinutes(1);

  /** With the manifests, well within what etcd takes. */
  private static final int MOST_PACKED_ANSWERS = 768 << 10;

  private final KubernetesClient management;
  private final InstantSource clock;
  private final PlanRun.Planners planners;
  private final PlanQueue queue =
      new PlanQueue(plan -> wakeRequest(new ResourceID(plan.name, plan.namespace)));

  PlanReconciler(Services services, Fleet fleet, @All List<ManagedController<?>> controllers) {
    super(CoralPlan.class, CoralPlan::new, services);
    management = services.management();
    clock = services.clock();
    planners = new PlanRun.Planners(controllers, fleet, clock);
    management.getKubernetesSerialization().registerKubernetesResource(CoralPlan.class);
  }

  @Override
  public Optional<Duration> reconcileOnce(CoralPlan cached, boolean deleted) {
    CoralPlan plan = deleted ? null : management.resource(cached).get();
    if (plan == null) {
      queue.forget(cached.getMetadata());
      return Optional.empty();
    }
    PlanQueue.Entry entry = queue.enter(plan.getMetadata(), clock.instant());
    Instant expiry =
        Optional.ofNullable(plan.getStatus())
            .map(status -> Instant.parse(status.expiresAt()))
            .orElse(entry.seenAt.plus(LIFETIME));
    if (plan.isMarkedForDeletion() || !clock.instant().isBefore(expiry)) {
      discard(plan);
      return Optional.empty();
    }
    try {
      return answerOrRefuse(plan, entry, expiry);
    } catch (StaleView anotherShardWrote) {
      return Optional.of(Duration.ofMillis(10));
    }
  }

  private Optional<Duration> answerOrRefuse(CoralPlan plan, PlanQueue.Entry entry, Instant expiry) {
    try {
      return answer(plan, entry, expiry)
          .or(
              () ->
                  Optional.of(
                      ObjectUtils.max(
                          Duration.ofMillis(1), Duration.between(clock.instant(), expiry))));
    } catch (StaleView | KubernetesClientException triedAgain) {
      throw triedAgain;
    } catch (Problem refusal) {
      return refuse(plan, entry, refusal);
    } catch (RuntimeException bug) {
      LOG.errorf(bug, "Could not answer %s", plan.qualifiedName());
      return refuse(
          plan,
          entry,
          new Problem(
              Reason.INTERNAL_ERROR,
              "The operator failed on these manifests. Its log has the cause."));
    }
  }

  /** Gives the time to the next round, if this shard has more to do. */
  private Optional<Duration> answer(CoralPlan plan, PlanQueue.Entry entry, Instant expiry) {
    if (plan.getStatus() != null && !Reason.PROGRESSING.isThatOf(plan)) {
      queue.finish(entry);
      return Optional.empty();
    }
    if (entry.oneTooMany) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "The namespace has %d CoralPlans already. Try again once some have ended, or delete them."
              .formatted(PlanQueue.MOST_IN_NAMESPACE));
    }
    if (!queue.mayWork(entry)) {
      return Optional.empty();
    }
    PlanRun run = entry.run == null ? start(plan) : entry.run;
    entry.run = run;

    List<PlanStatus.Answer> answers = new ArrayList<>(plan.answers());
    Set<String> answered =
        answers.stream()
            .flatMap(answer -> answer.unpackResources().stream())
            .collect(Collectors.toCollection(HashSet::new));
    List<ResourcePlan> more = run.advance(answered);
    if (!more.isEmpty()) {
      answers.add(PlanStatus.Answer.of(more));
    }
    more.forEach(each -> answered.add(each.resource()));
    if (answers.stream()
            .mapToInt(answer -> answer.plans().length() + answer.resources().length())
            .sum()
        > MOST_PACKED_ANSWERS) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "The plan passes the limit of %d KiB when packed. Plan fewer manifests at a time."
              .formatted(MOST_PACKED_ANSWERS >> 10));
    }
    Set<String> titles = run.titles();
    report(
        plan,
        answered.containsAll(titles)
            ? new Verdict(Reason.RECONCILED, "Every resource has its plan.")
            : new Verdict(Reason.PROGRESSING, "Planning."),
        expiry,
        titles.size(),
        answers);
    Optional<Duration> next = run.untilNextRound(answered);
    if (next.isEmpty()) {
      queue.finish(entry);
    }
    return next;
  }

  private PlanRun start(CoralPlan plan) {
    String namespace = plan.getMetadata().getNamespace();
    var live = new LiveNamespace(namespace, planners.fleet().inNamespace(namespace), management);
    return new PlanRun(
        new Proposal(
            plan.getSpec(),
            live,
            new AsApplied(live, management.getKubernetesSerialization(), clock.instant())),
        live,
        planners,
        plan.getSpec().withBase());
  }

  private Optional<Duration> refuse(CoralPlan plan, PlanQueue.Entry entry, Problem refusal) {
    report(
        plan,
        new Verdict(refusal.reason(), refusal.getMessage()),
        clock.instant().plus(LIFETIME_IF_REFUSED),
        0,
        List.of());
    queue.finish(entry);
    return Optional.of(LIFETIME_IF_REFUSED);
  }

  private void report(
      CoralPlan plan,
      Verdict verdict,
      Instant expiry,
      int resources,
      List<PlanStatus.Answer> answers) {
    CommonStatus summary =
        new Conditions(plan, new Redactor(), clock.instant()).summarize(verdict, List.of());
    new ResourceWriter(management, plan)
        .setStatusUnlessChanged(
            new PlanStatus(
                summary.observedGeneration(),
                summary.conditions(),
                null,
                expiry.truncatedTo(ChronoUnit.SECONDS).toString(),
                resources,
                answers.isEmpty() ? null : answers));
  }

  /** Whoever made it could have given it a finalizer. */
  private void discard(CoralPlan plan) {
    queue.forget(plan.getMetadata());
    if (!plan.getFinalizers().isEmpty()) {
      management
          .resource(plan)
          .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\":{\"finalizers\":null}}");
    }
    management.resource(plan).delete();
  }
}
