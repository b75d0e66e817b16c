package io.coraloperator.operator.schedule;

import io.coraloperator.api.Api;
import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.watch.Wakeups;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Result;
import io.coraloperator.plan.UndoneWrites;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * What the operator remembers of one resource between reconciles. Losing it loses nothing but
 * timing.
 */
public final class ReconcileHistory {
  private static final Duration FIRST_POLL = Duration.ofMillis(20);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(5);

  /** A rollout takes a few. Something that never stops moving must not keep a resource at work. */
  private static final int PROMPT_WAKES = 8;

  public final String uid;
  public final Backoff backoff = new Backoff();
  public final UndoneWrites undone;
  private final Services services;

  private final Runnable wake;
  private final Wakeups.Listener listener;
  private final AtomicBoolean inputChanged = new AtomicBoolean();
  private AtomicBoolean superseded = new AtomicBoolean();
  private Optional<String> lastReenrol = Optional.empty();
  private boolean settled;

  /** The reconciles in a row that a wait has asked for. */
  private int wakesInARow;

  private volatile boolean waitMoved;

  public ReconcileHistory(String uid, Services services, Runnable wake) {
    this.services = services;
    this.undone = new UndoneWrites(services.clock());
    this.uid = uid;
    this.wake = wake;
    this.listener =
        services.wakeups()
        .new Listener(
            uid,
            () -> {
              inputChanged.set(true);
              wake.run();
            });
  }

  public ReconcileContext begin(Reported resource) {
    stop();
    wakesInARow = waitMoved ? wakesInARow + 1 : 0;
    waitMoved = false;
    superseded = new AtomicBoolean();
    return new ReconcileContext(services, resource, listener);
  }

  public boolean waitHasMoved() {
    return waitMoved;
  }

  public boolean inputHasChanged() {
    return inputChanged.get();
  }

  /**
   * Whether the resource has been Ready with nothing new asked since, so that a change is drift.
   */
  public boolean settledBefore(Reported resource) {
    Progress last = resource.getStatus();
    Optional<String> reenrol = resource.annotation(Api.REENROL_AT);
    if (inputChanged.getAndSet(false)
        || last == null
        || resource.hasNewSpec()
        || !reenrol.equals(lastReenrol)) {
      settled = false;
      backoff.reset();
    } else if (last.condition(Conditions.READY).filter(StatusCondition::holds).isPresent()) {
      settled = true;
    }
    // A rotated Secret is no edit, so a change of an input leaves the count as it is.
    if (resource.hasNewRequest() || !reenrol.equals(lastReenrol)) {
      undone.clear();
    }
    lastReenrol = reenrol;
    return settled;
  }

  /** Closes the reconcile, after polling its waits until one moves or the next reconcile begins. */
  public void end(ReconcileContext context, List<Result> results) {
    List<BooleanSupplier> waits =
        results.stream()
            .flatMap(
                result ->
                    result instanceof Result.Waiting waiting
                        ? Stream.ofNullable(waiting.waiting().moved())
                        : Stream.<BooleanSupplier>empty())
            .toList();
    Duration first = FIRST_POLL.multipliedBy(1L << Math.clamp(wakesInARow - PROMPT_WAKES, 0, 8));
    poll(context, waits, superseded, waits.isEmpty() ? Duration.ZERO : first);
  }

  public void stop() {
    superseded.set(true);
    listener.clear();
  }

  private void poll(
      ReconcileContext context, List<BooleanSupplier> waits, AtomicBoolean over, Duration pause) {
    services
        .timer()
        .after(
            pause,
            () -> {
              boolean again = false;
              try {
                again = !waits.isEmpty() && !over.get() && !wakeIfMoved(waits);
              } catch (Interruption leftToTheNextReconcile) {
                // That comes by back-off, and reports the failure if it lasts.
              } finally {
                if (again) {
                  poll(
                      context,
                      waits,
                      over,
                      ObjectUtils.min(pause.multipliedBy(3).dividedBy(2), SLOWEST_POLL));
                } else {
                  context.close();
                }
              }
            });
  }

  private boolean wakeIfMoved(List<BooleanSupplier> waits) {
    boolean moved = waits.stream().anyMatch(BooleanSupplier::getAsBoolean);
    if (moved) {
      waitMoved = true;
      wake.run();
    }
    return moved;
  }
}
