package io.coraloperator.engine;

import io.coraloperator.api.Api;
import io.coraloperator.api.Progress;
import io.coraloperator.api.Reported;
import io.coraloperator.api.StatusCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What the engine remembers of one resource between passes. Losing it loses nothing but timing. */
final class Tracker {
  private static final Duration FIRST_POLL = Duration.ofMillis(20);
  private static final Duration SLOWEST_POLL = Duration.ofSeconds(5);

  /** A rollout takes a few. Something that never stops moving must not keep a resource at work. */
  private static final int PROMPT_WAKES = 8;

  final String uid;
  final Backoff backoff = new Backoff();
  final UndoneWrites undone = new UndoneWrites(InstantSource.system());

  private final Runnable wake;
  private final Wakeups.Listener listener;
  private final AtomicBoolean inputChanged = new AtomicBoolean();
  private CountDownLatch passOver = new CountDownLatch(0);
  private Optional<String> lastReenrol = Optional.empty();
  private boolean settled;

  /** The passes in a row that a wait has asked for. */
  private int wakesInARow;

  private volatile boolean waitMoved;

  Tracker(String uid, Wakeups wakeups, Runnable wake) {
    this.uid = uid;
    this.wake = wake;
    this.listener =
        wakeups
        .new Listener(
            uid,
            () -> {
              inputChanged.set(true);
              wake.run();
            });
  }

  Pass begin(KubernetesClient management, Reported resource) {
    stop();
    wakesInARow = waitMoved ? wakesInARow + 1 : 0;
    waitMoved = false;
    passOver = new CountDownLatch(1);
    return new Pass(management, resource, listener);
  }

  boolean waitHasMoved() {
    return waitMoved;
  }

  boolean inputHasChanged() {
    return inputChanged.get();
  }

  /**
   * Whether the resource has been Ready with nothing new asked since, so that a change is drift.
   */
  boolean settledBefore(Reported resource) {
    Progress last = resource.getStatus();
    Optional<String> reenrol = resource.annotation(Api.REENROL_AT);
    if (inputChanged.getAndSet(false)
        || last == null
        || !resource.getMetadata().getGeneration().equals(last.observedGeneration())
        || !reenrol.equals(lastReenrol)) {
      settled = false;
      backoff.reset();
    } else if (last.condition(Conditions.READY).filter(StatusCondition::holds).isPresent()) {
      settled = true;
    }
    // A rotated Secret is no edit, so a change of an input leaves the count as it is.
    if (last == null
        || !resource.getMetadata().getGeneration().equals(last.observedGeneration())
        || !reenrol.equals(lastReenrol)
        || !resource
            .annotation(Api.RECONCILE_AT)
            .equals(Optional.ofNullable(last.lastHandledReconcileAt()))) {
      undone.clear();
    }
    lastReenrol = reenrol;
    return settled;
  }

  /** Closes the pass, after polling its waits until one moves or the next pass begins. */
  void end(Pass pass, List<Result> results) {
    List<BooleanSupplier> waits =
        results.stream()
            .flatMap(
                result ->
                    switch (result) {
                      case Result.Waiting waiting -> Stream.ofNullable(waiting.waiting().moved());
                      case Result.Failed failed -> Stream.ofNullable(failed.problem().eased());
                      default -> Stream.<BooleanSupplier>empty();
                    })
            .toList();
    CountDownLatch over = passOver;
    long firstPause = FIRST_POLL.toMillis() << Math.clamp(wakesInARow - PROMPT_WAKES, 0, 8);
    Thread.startVirtualThread(
        () -> {
          try {
            poll(waits, over, firstPause);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } catch (Problem leftToTheNextPass) {
            // The next pass comes by back-off, and reports the failure if it lasts.
          } finally {
            pass.close();
          }
        });
  }

  void stop() {
    passOver.countDown();
    listener.clear();
  }

  private void poll(List<BooleanSupplier> waits, CountDownLatch over, long firstPause)
      throws InterruptedException {
    long pause = firstPause;
    while (!waits.isEmpty() && !over.await(pause, TimeUnit.MILLISECONDS)) {
      if (waits.stream().anyMatch(BooleanSupplier::getAsBoolean)) {
        waitMoved = true;
        wake.run();
        return;
      }
      pause = Math.min(pause * 3 / 2, SLOWEST_POLL.toMillis());
    }
  }
}
