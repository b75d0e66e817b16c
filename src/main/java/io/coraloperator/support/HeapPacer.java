package io.coraloperator.support;

import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import javax.management.NotificationEmitter;

/**
 * The serial collector lets old garbage fill the whole heap, whose maximum must allow for bursts of
 * large charts. This collects it sooner, so resident memory follows the size of the fleet.
 */
final class HeapPacer {
  private static final long LEAST_GROWTH_BYTES = 64L << 20;

  void start(@Observes StartupEvent started) {
    ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
        .forEach(HeapPacer::pace);
  }

  private static void pace(MemoryPoolMXBean old) {
    allowGrowth(old);
    ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
        .addNotificationListener(
            (_, _) -> {
              System.gc();
              allowGrowth(old);
            },
            null,
            null);
  }

  private static void allowGrowth(MemoryPoolMXBean old) {
    long live = old.getUsage().getUsed();
    long next = live + Math.max(LEAST_GROWTH_BYTES, live / 2);
    // A threshold may not pass the maximum, where the collector acts by itself.
    old.setUsageThreshold(Math.min(next, old.getUsage().getMax()));
  }
}
