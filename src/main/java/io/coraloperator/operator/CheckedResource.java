package io.coraloperator.operator;

import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.operator.schedule.Backoff;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.watch.Wakeups;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.ResourceState;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.StaleView;
import io.coraloperator.plan.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the operator does for one resource of a {@link CheckController}: checks, finalizers and
 * status.
 */
public final class CheckedResource {
  final String uid;
  private final Services services;
  private final Runnable wake;
  private final Wakeups.Listener listener;
  private final Backoff backoff = new Backoff();
  private final List<Check> checks = new ArrayList<>();
  private Instant began = Instant.EPOCH;

  CheckedResource(String uid, Services services, Runnable wake) {
    this.uid = uid;
    this.services = services;
    this.wake = wake;
    this.listener = services.wakeups().new Listener(uid, wake);
  }

  /** A check that is repeated at this interval while it passes. */
  public Check newCheck(Duration interval) {
    var check = new Check(uid, interval, services, wake);
    checks.add(check);
    return check;
  }

  public void setFinalizer(ReconcileContext context, String finalizer, boolean present) {
    context.writer().setFinalizer(finalizer, present);
  }

  /**
   * Writes the status that the checks come to. It is refused if anyone has written since the
   * reconcile began, so no shard overwrites what it has not seen.
   *
   * @param waiting a wait that takes the place of the checks' verdict
   * @param warnings further conditions that hold, by type, and that leave Ready as it is
   */
  public void report(
      ReconcileContext context,
      List<Check> made,
      Optional<Problem> waiting,
      Map<String, Problem> warnings,
      Function<CommonStatus, Progress> status) {
    List<Result> results = made.stream().flatMap(check -> check.results().stream()).toList();
    report(
        context,
        waiting
            .map(wait -> new Verdict(wait.reason(), wait.getMessage()))
            .orElseGet(() -> Verdict.of(results)),
        results,
        warnings,
        status);
  }

  /** The same for a kind that comes to its verdict without checks. */
  public void report(
      ReconcileContext context, Verdict verdict, Function<CommonStatus, Progress> status) {
    report(context, verdict, List.of(), Map.of(), status);
  }

  private void report(
      ReconcileContext context,
      Verdict verdict,
      List<Result> results,
      Map<String, Problem> warnings,
      Function<CommonStatus, Progress> status) {
    Reported resource = context.writer().latest();
    CommonStatus summary =
        new Conditions(resource, context.redactor(), context.now())
            .summarize(verdict, results, warnings);
    context.writer().setStatusUnlessChanged(status.apply(summary));
    services
        .telemetry()
        .reconciled(resource, verdict, Duration.between(began, services.clock().instant()));
    StatusCondition ready = summary.condition(Conditions.READY).orElseThrow();
    if (!verdict.reason().isThatOf(resource)) {
      services
          .events()
          .post(
              resource,
              !ready.holds()
                  && verdict.reason() != Reason.PROGRESSING
                  && verdict.state() != ResourceState.HELD,
              ready.holds() ? Conditions.READY : ready.reason(),
              ready.message());
    }
  }

  /** Another shard reports on the resource, so this one's metrics leave it out. */
  public void leaveToAnother() {
    services.telemetry().forget(uid);
  }

  <R extends Reported> Optional<Duration> reconcile(R resource, CheckController.Checks<R> checks) {
    began = services.clock().instant();
    listener.clear();
    try {
      Optional<Duration> next =
          checks.run(resource, new ReconcileContext(services, resource, listener));
      backoff.settle();
      return next;
    } catch (StaleView stale) {
      return Optional.of(backoff.afterStaleView());
    }
  }

  void stop() {
    listener.clear();
    checks.forEach(Check::stop);
    services.telemetry().forget(uid);
  }
}
