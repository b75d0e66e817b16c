package io.coraloperator.operator;

import io.coraloperator.api.Reported;
import io.coraloperator.operator.schedule.Backoff;
import io.coraloperator.operator.watch.Wakeups;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StepRunner;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * A step that only reads, and whose result is kept between reconciles. It runs again when it is
 * due, when its resource asks, or when something that it read changes; other reconciles cost no
 * call.
 */
public final class Check {
  private final Duration interval;
  private final Services services;
  private final Wakeups.Listener listener;
  private final AtomicBoolean inputChanged = new AtomicBoolean();
  private final Backoff backoff = new Backoff();
  private Optional<Reported.Request> answered = Optional.empty();
  private List<Result> results = List.of();
  private Instant madeAt = Instant.EPOCH;
  private Instant dueAt = Instant.EPOCH;

  Check(String uid, Duration interval, Services services, Runnable wake) {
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

  public void refresh(Reported resource, Function<ReconcileContext, Step> step) {
    Optional<Reported.Request> asked = Optional.of(resource.request());
    if (inputChanged.getAndSet(false) || !asked.equals(answered)) {
      backoff.reset();
    } else if (services.clock().instant().isBefore(dueAt)) {
      return;
    }
    listener.clear();
    var context = new ReconcileContext(services, resource, listener);
    results =
        StepRunner.rehearse(List.of(step.apply(context)), context.redactor()).stream()
            .map(result -> withoutSecrets(result, context.redactor()))
            .toList();
    answered = asked;
    madeAt = services.clock().instant();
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

  /** The reconciles that report the result have not read the Secrets, and could not hide them. */
  private static Result withoutSecrets(Result result, Redactor redactor) {
    return switch (result) {
      case Result.Failed(Step step, Problem problem) ->
          new Result.Failed(step, problem.saying(redactor.clean(problem.getMessage())));
      case Result.Waiting(Step step, Finding.Waiting waiting, boolean interrupted) ->
          new Result.Waiting(step, waiting.saying(redactor.clean(waiting.message())), interrupted);
      default -> result;
    };
  }
}
