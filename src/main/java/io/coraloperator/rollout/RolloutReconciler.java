package io.coraloperator.rollout;

import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.fleet.RolloutMembers;
import io.coraloperator.operator.CheckController;
import io.coraloperator.operator.CheckedResource;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.status.Events;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Verdict;
import io.coraloperator.waves.Decision;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.ObjectUtils;

/**
 * The controller of CoralRollouts. {@link Decision} says who may go next, and status hands that to
 * the members.
 */
@Singleton
@ControllerConfiguration(name = "coralrollout")
public final class RolloutReconciler extends CheckController<CoralRollout> {
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  /** A decision looks at every member, so a large fleet gathers its news for a moment. */
  private static final Duration PAUSE_PER_MEMBER = Duration.ofNanos(400_000);

  private final RolloutMembers members;
  private final Events events;
  private final MeterRegistry meters;

  RolloutReconciler(Services services, RolloutMembers members, MeterRegistry meters) {
    super(CoralRollout.class, services);
    this.members = members;
    this.events = services.events();
    this.meters = meters;
  }

  @Override
  protected Checks<CoralRollout> follow(CheckedResource checked) {
    var metrics = new RolloutMetrics(meters);
    return new Checks<>() {
      private Instant notBefore = Instant.MIN;

      @Override
      public Optional<Duration> run(CoralRollout rollout, ReconcileContext context) {
        if (context.now().isBefore(notBefore) && !rollout.hasNewRequest()) {
          return Optional.of(Duration.between(context.now(), notBefore));
        }
        RolloutMembers.Found found = members.of(rollout, context);
        Optional<Instant> next = decide(rollout, found, checked, context);
        metrics.show((CoralRollout) context.writer().latest());
        notBefore = context.now().plus(PAUSE_PER_MEMBER.multipliedBy(found.members().size()));
        return Optional.of(
            next.map(time -> Duration.between(context.now(), time).plusMillis(1))
                .filter(wait -> wait.compareTo(INTERVAL) < 0)
                .map(wait -> ObjectUtils.max(wait, Duration.ofMillis(1)))
                .orElse(INTERVAL));
      }

      @Override
      public void stop() {
        metrics.clear();
      }
    };
  }

  /**
   * Status is written only over the version that was read, so two shards never both give a place
   * away.
   */
  private Optional<Instant> decide(
      CoralRollout rollout,
      RolloutMembers.Found found,
      CheckedResource checked,
      ReconcileContext context) {
    Decision decision;
    try {
      decision =
          Decision.of(
              new Decision.Rules(
                  rollout.getSpec(),
                  rollout.approvals(),
                  Set.copyOf(rollout.lastStatus().admissions()),
                  found.matched()),
              found.members(),
              context.now());
    } catch (Problem mistake) {
      checked.report(
          context,
          new Verdict(
              mistake.reason(), mistake.getMessage() + " No gated change starts meanwhile."),
          summary -> rollout.lastStatus().admittingNobody(summary));
      return Optional.empty();
    }

    var report = new Report(rollout, decision);
    checked.report(context, report.verdict(), report::status);
    Story.between(rollout.lastStatus(), ((CoralRollout) context.writer().latest()).lastStatus())
        .forEach(news -> events.post(rollout, news.warning(), news.reason(), news.message()));
    return decision.next();
  }
}
