package io.coraloperator.operator.watch;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;

/**
 * The SDK's health check knows only each controller's own watch. This covers those that all share.
 */
@Liveness
@Singleton
record WatchHealth(Watches watches) implements HealthCheck {
  /** One that is reconnecting still runs. One that has stopped would never wake anyone again. */
  @Override
  public HealthCheckResponse call() {
    return HealthCheckResponse.named("shared watches")
        .status(
            watches.informers().stream()
                .noneMatch(informer -> informer.stopped().toCompletableFuture().isDone()))
        .build();
  }
}
