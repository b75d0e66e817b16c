package io.coraloperator.preview;

import io.coraloperator.api.Managed;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.operator.Forecast;
import io.coraloperator.operator.ManagedController;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Result;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/** One shard's work on one CoralPlan, a few seconds at a time. Losing it loses only time. */
final class PlanRun {
  /** So that a plan shows progress, and stops soon after it is deleted. */
  private static final Duration ROUND = Duration.ofSeconds(2);

  /** For a chart that is being pulled, a throttled cloud or a busy helm. */
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final int AT_ONCE = 8;

  /** Over all plans. The rest of the work limiter's places are never a plan's. */
  private static final Semaphore PLACES = new Semaphore(AT_ONCE, true);

  /** The kinds' controllers, and which clusters are this shard's. */
  record Planners(List<ManagedController<?>> controllers, Fleet fleet, InstantSource clock) {
    ManagedController<?> of(Managed resource) {
      return controllers.stream()
          .filter(controller -> controller.kind().isInstance(resource))
          .findFirst()
          .orElseThrow();
    }
  }

  private final Proposal proposal;
  private final LiveNamespace live;
  private final Planners planners;
  private final boolean withBase;
  private final List<Proposal.Subject> subjects;
  private final Map<String, ResourcePlan> unsent = new ConcurrentSkipListMap<>();
  private final Map<String, Instant> firstTried = new ConcurrentHashMap<>();
  private final Map<String, Instant> notBefore = new ConcurrentHashMap<>();

  PlanRun(Proposal proposal, LiveNamespace live, Planners planners, boolean withBase) {
    this.proposal = proposal;
    this.live = live;
    this.planners = planners;
    this.withBase = withBase;
    subjects = proposal.subjects();
    proposal.remarks.forEach(remark -> unsent.put(remark.resource(), remark));
  }

  /** All that need an answer, from any shard. */
  Set<String> titles() {
    return Stream.concat(
            subjects.stream().map(Proposal.Subject::title),
            proposal.remarks.stream().map(ResourcePlan::resource))
        .collect(Collectors.toSet());
  }

  /** Gives the plans that status lacks. They are given again until it has them. */
  List<ResourcePlan> advance(Set<String> answered) {
    unsent.keySet().removeAll(answered);
    long end = System.nanoTime() + ROUND.toNanos();
    Instant now = planners.clock().instant();
    pending(answered)
        .filter(subject -> !dueAt(subject).isAfter(now))
        .takeWhile(_ -> System.nanoTime() - end < 0)
        .gather(Gatherers.mapConcurrent(AT_ONCE, this::attempt))
        .flatMap(Optional::stream)
        .forEach(plan -> unsent.put(plan.resource(), plan));
    return List.copyOf(unsent.values());
  }

  /** Empty once this shard has done its part. */
  Optional<Duration> untilNextRound(Set<String> answered) {
    return pending(answered)
        .map(this::dueAt)
        .min(Instant::compareTo)
        .map(
            due ->
                ObjectUtils.max(
                    Duration.ofMillis(1), Duration.between(planners.clock().instant(), due)));
  }

  private Stream<Proposal.Subject> pending(Set<String> answered) {
    // A cluster that is new has no shard yet, so the first to answer has it.
    return subjects.stream()
        .filter(
            subject ->
                !answered.contains(subject.title())
                    && !unsent.containsKey(subject.title())
                    && live.cluster(LiveNamespace.clusterOf(subject.after()))
                        .map(planners.fleet()::answersFor)
                        .orElse(true));
  }

  private Instant dueAt(Proposal.Subject subject) {
    return notBefore.getOrDefault(subject.title(), Instant.EPOCH);
  }

  /** Empty if it is to be tried again. */
  private Optional<ResourcePlan> attempt(Proposal.Subject subject) {
    Instant now = planners.clock().instant();
    // A look for drift takes its turn in a cloud's rate, as a routine check does.
    Duration turn =
        subject.edit() == ResourcePlan.Edit.UNCHANGED && !notBefore.containsKey(subject.title())
            ? planners.of(subject.after()).postponementOf(subject.after())
            : Duration.ZERO;
    if (turn.isPositive()) {
      return later(subject, turn);
    }
    boolean patient =
        now.isBefore(firstTried.computeIfAbsent(subject.title(), _ -> now).plus(PATIENCE));
    PLACES.acquireUninterruptibly();
    try {
      var limits = new Restrictions(live, subject.after(), proposal.secretsToCome);
      Forecast forecast =
          planners.of(subject.after()).forecast(subject.after(), proposal.after, limits);
      return patient && isPassing(forecast)
          ? later(subject, PAUSE)
          : Optional.of(answer(subject, forecast, limits));
    } finally {
      PLACES.release();
    }
  }

  private Optional<ResourcePlan> later(Proposal.Subject subject, Duration wait) {
    notBefore.put(subject.title(), planners.clock().instant().plus(wait));
    return Optional.empty();
  }

  private static boolean isPassing(Forecast forecast) {
    return forecast.results().stream()
        .anyMatch(
            result ->
                (result instanceof Result.Waiting waiting && waiting.interrupted())
                    || (result instanceof Result.Failed(var _, Problem problem)
                        && problem.reason() == Reason.CLOUD_THROTTLED));
  }

  private ResourcePlan answer(Proposal.Subject subject, Forecast forecast, Restrictions limits) {
    var shown = Disclosure.of(forecast);
    Attribution changes =
        Attribution.of(
            shown.changes(), shown.changes().isEmpty() ? List.of() : ofBase(subject, shown));
    // A pool or add-on that is busy is not compared with its manifest.
    boolean unchecked = shown.changes().isEmpty() && subject.edit() != ResourcePlan.Edit.UNCHANGED;
    Stream<ResourcePlan.Fault> busy =
        shown.waits().stream()
            .filter(_ -> unchecked && shown.hidden().isEmpty())
            .map(
                wait ->
                    new ResourcePlan.Fault(
                        Reason.PROGRESSING.toString(),
                        "",
                        wait + " Plan again once that is over."));
    return new ResourcePlan(
        subject.after().getKind(),
        subject.after().getMetadata().getName(),
        subject.edit(),
        new ResourcePlan.Place(
            LiveNamespace.clusterOf(subject.after()),
            proposal
                .clusterOf(subject.after())
                .map(cluster -> cluster.getSpec().clusterResourceId())
                .orElse(null)),
        forecast.removal().orElse(null),
        forecast.wave().orElse(null),
        changes.ofCommit(),
        changes.drift(),
        forecast.notes(),
        Stream.concat(limits.hidden().stream(), shown.hidden().stream()).toList(),
        !shown.hidden().isEmpty(),
        Stream.concat(shown.errors().stream(), busy).toList());
  }

  private List<PlannedChange> ofBase(Proposal.Subject subject, Disclosure shown) {
    if (withBase && subject.edit() == ResourcePlan.Edit.UNCHANGED) {
      return shown.changes();
    }
    // What the base only plans, or suspends, it does not do.
    return subject
        .before()
        .filter(_ -> subject.edit() != ResourcePlan.Edit.REMOVED)
        .map(
            before ->
                planners
                    .of(before)
                    .forecast(
                        before,
                        proposal.before,
                        new Restrictions(live, before, proposal.secretsToCome)))
        .filter(forecast -> !forecast.frozen())
        .map(forecast -> Disclosure.of(forecast).changes())
        .orElse(List.of());
  }
}
