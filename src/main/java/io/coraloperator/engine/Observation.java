package io.coraloperator.engine;

import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.coraloperator.api.StatusCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What the engine does for one resource of an {@link Observer}: checks, finalizers and status. */
public final class Observation {
  final String uid;
  private final Engine.Services services;
  private final Runnable wake;
  private final Wakeups.Listener listener;
  private final Backoff backoff = new Backoff();
  private final List<Check> checks = new ArrayList<>();
  private Instant passBegan = Instant.now();

  Observation(String uid, Engine.Services services, Runnable wake) {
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

  public void setFinalizer(Pass pass, String finalizer, boolean present) {
    pass.writer().setFinalizer(finalizer, present);
  }

  /**
   * Writes the status that the checks come to. It is refused if anyone has written since the pass
   * began, so no shard overwrites what it has not seen.
   *
   * @param waiting a wait that takes the place of the checks' verdict
   * @param warnings further conditions that hold, by type, and that leave Ready as it is
   */
  public void report(
      Pass pass,
      List<Check> made,
      Optional<Problem> waiting,
      Map<String, Problem> warnings,
      Function<Summary, Progress> status) {
    Reported resource = pass.writer().latest();
    List<Result> results = made.stream().flatMap(check -> check.results().stream()).toList();
    Verdict verdict =
        waiting
            .map(wait -> new Verdict(wait.reason(), wait.getMessage()))
            .orElseGet(() -> Verdict.of(results));
    Summary summary =
        new Conditions(resource, pass.redactor()).summarize(verdict, results, warnings);
    pass.writer().setStatusUnlessChanged(status.apply(summary));
    services
        .telemetry()
        .pass(resource, verdict.state(), Duration.between(passBegan, Instant.now()));
    StatusCondition ready = summary.condition(Conditions.READY).orElseThrow();
    if (!verdict.reason().isThatOf(resource)) {
      services
          .events()
          .post(
              resource,
              !ready.holds(),
              ready.holds() ? Conditions.READY : ready.reason(),
              ready.message());
    }
  }

  /** Another shard reports on the resource, so this one's metrics leave it out. */
  public void leaveToAnother() {
    services.telemetry().forget(uid);
  }

  <R extends Reported> Optional<Duration> pass(R resource, Observer.Passes<R> passes) {
    passBegan = Instant.now();
    listener.clear();
    try {
      Optional<Duration> next =
          passes.run(resource, new Pass(services.management(), resource, listener));
      backoff.settle();
      return next;
    } catch (Superseded superseded) {
      return Optional.of(backoff.afterSuperseded());
    }
  }

  void stop() {
    listener.clear();
    checks.forEach(Check::stop);
    services.telemetry().forget(uid);
  }
}
