package io.coraloperator.cli.discover;

import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.apache.commons.lang3.ThreadUtils;

/**
 * The clouds' clients never retry, since the operator comes back by itself. A command has to wait.
 */
final class Patiently {
  private static final Duration LONGEST_THROTTLE = Duration.ofMinutes(15);
  private static final int MOST_OUTAGES = 2;

  private Patiently() {}

  static <T> T get(Supplier<T> read) {
    Duration waited = Duration.ZERO;
    int outages = 0;
    while (true) {
      try {
        return read.get();
      } catch (Problem problem) {
        boolean again =
            problem.reason() == Reason.CLOUD_THROTTLED
                ? waited.compareTo(LONGEST_THROTTLE) < 0
                : problem.reason() == Reason.CLOUD_UNAVAILABLE && outages++ < MOST_OUTAGES;
        if (!again) {
          throw problem.saying(
              problem.getMessage().replaceAll(" The operator keeps trying[.]", ""));
        }
        Duration pause =
            problem.retryAfter().plusMillis(ThreadLocalRandom.current().nextInt(100, 600));
        ThreadUtils.sleepQuietly(pause);
        waited = waited.plus(pause);
      }
    }
  }
}
