package io.coraloperator.engine;

import io.coraloperator.api.Api;
import io.coraloperator.api.Reported;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * A step that only reads, and whose result is kept between passes. It runs again when it is due,
 * when its resource asks, or when something that it read changes; other passes cost no call.
 */
public final class Check {
  private final Duration interval;
  private final Engine.Services services;
  private final Wakeups.Listener listener;
  private final AtomicBoolean inputChanged = new AtomicBoolean();
  private final Backoff backoff = new Backoff();
  private List<Object> answered = List.of();
  private List<Result> results = List.of();
  private Instant madeAt = Instant.EPOCH;
  private Instant dueAt = Instant.EPOCH;

  Check(String uid, Duration interval, Engine.Services services, Runnable wake) {
    this.interval = interval;
    this.services = services;
    this.listener =
        services.wakeups()
        .new Listener(
            uid,
            () -> {
              inputChanged.set(true);
              wake.run();
            });
  }

  public void refresh(Reported resource, Function<Pass, Step> step) {
    List<Object> asked =
        List.of(resource.getMetadata().getGeneration(), resource.annotation(Api.RECONCILE_AT));
    if (inputChanged.getAndSet(false) || !asked.equals(answered)) {
      backoff.reset();
    } else if (Instant.now().isBefore(dueAt)) {
      return;
    }
    listener.clear();
    var pass = new Pass(services.management(), resource, listener);
    results =
        StepRunner.rehearse(List.of(step.apply(pass)), pass.redactor()).stream()
            .map(result -> withoutSecrets(result, pass.redactor()))
            .toList();
    answered = asked;
    madeAt = Instant.now();
    dueAt = madeAt.plus(backoff.next(results, interval));
  }

  public boolean passed() {
    return results.stream().allMatch(Result.Done.class::isInstance);
  }

  public Instant madeAt() {
    return madeAt;
  }

  public Instant dueAt() {
    return dueAt;
  }

  List<Result> results() {
    return results;
  }

  void stop() {
    listener.clear();
  }

  /** The passes that report the result have not read the Secrets, and could not hide them. */
  private static Result withoutSecrets(Result result, Redactor redactor) {
    return result instanceof Result.Failed(Step step, Problem problem)
        ? new Result.Failed(
            step,
            new Problem(
                problem.reason(), redactor.clean(problem.getMessage()), problem.retryAfter()))
        : result;
  }
}
