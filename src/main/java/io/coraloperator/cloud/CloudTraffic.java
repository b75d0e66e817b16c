package io.coraloperator.cloud;

import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.InstantSource;

/**
 * What all clouds' clients share: the meters of their calls, and the clock of their rate limits.
 */
@Singleton
public record CloudTraffic(MeterRegistry registry, InstantSource clock) {
  public void cloudCall(String account, String service) {
    registry.counter("coral.cloud.calls", "account", account, "service", service).increment();
  }

  public void cloudThrottle(String account, String service) {
    registry.counter("coral.cloud.throttles", "account", account, "service", service).increment();
  }
}
