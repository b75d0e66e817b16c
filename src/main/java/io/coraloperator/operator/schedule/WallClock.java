package io.coraloperator.operator.schedule;

import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The only source of the time of day, so that tests can put another in its place. */
final class WallClock {
  @Produces
  @Singleton
  InstantSource clock() {
    return InstantSource.system();
  }

  @Produces
  @Singleton
  Timer timer() {
    return (delay, task) ->
        CompletableFuture.delayedExecutor(
                delay.toMillis(), TimeUnit.MILLISECONDS, Thread::startVirtualThread)
            .execute(task);
  }
}
