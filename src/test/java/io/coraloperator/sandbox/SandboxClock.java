package io.coraloperator.sandbox;

import java.time.Duration;
import java.time.Instant;
import org.apache.commons.lang3.ObjectUtils;

/**
 * The time of the simulators, and of an operator in this process. It is the wall clock until a test
 * moves it ahead.
 */
public final class SandboxClock {
  private static volatile Duration ahead = Duration.ZERO;

  private SandboxClock() {}

  public static Instant now() {
    return Instant.now().plus(ahead);
  }

  public static synchronized void advanceTo(Instant time) {
    ahead = ObjectUtils.max(ahead, Duration.between(Instant.now(), time));
  }

  /** API servers stamp objects with the wall clock, so each test starts from it. */
  static void reset() {
    ahead = Duration.ZERO;
  }
}
