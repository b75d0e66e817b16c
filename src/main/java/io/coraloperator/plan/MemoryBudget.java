package io.coraloperator.plan;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Shares the heap among the inputs of all reconciles. A reconcile reserves an estimate before it
 * unpacks or parses, and keeps it until it ends. It may have half of what is free in a common pool,
 * so large inputs cannot crowd out smaller ones; one reconcile at a time may go beyond that.
 */
public final class MemoryBudget {
  /** What the objects around one parsed key or value take, and one byte of text with its copies. */
  public static final int PER_NODE = 250;

  public static final int PER_BYTE = 6;

  /** So little is never refused. */
  private static final long ALWAYS_GRANTED = 256 << 10;

  private static final ScopedValue<Share> CURRENT = ScopedValue.newInstance();

  private final long mostForOne;
  private final Duration patience;
  private long free;
  private @Nullable Share beyondPool;

  public MemoryBudget(long heapBytes, Duration patience) {
    this.free = heapBytes / 5;
    this.mostForOne = heapBytes * 2 / 5;
    this.patience = patience;
  }

  /**
   * Reserves for the present reconcile.
   *
   * @param source the input, as the start of a sentence
   * @param reason for an input that could never fit
   */
  public static void reserve(long bytes, String source, Reason reason) {
    if (CURRENT.isBound()) {
      CURRENT.get().reserve(bytes, source, reason);
    }
  }

  /** Reserves as JSON is read, for a stream whose size is unknown until it is unpacked. */
  public static InputStream meteredJson(InputStream json, String source, Reason reason) {
    return new ProxyInputStream(json) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        long bytes = 0;
        for (int i = offset; i < offset + count; i++) {
          // No value comes without one of these before it.
          bytes += buffer[i] == ',' || buffer[i] == '{' || buffer[i] == '[' ? PER_NODE / 2 : 4;
        }
        reserve(bytes, source, reason);
        return count;
      }
    };
  }

  public <T> T during(Supplier<T> reconcile) {
    var share = new Share();
    try {
      return ScopedValue.where(CURRENT, share).call(reconcile::get);
    } finally {
      share.release();
    }
  }

  private final class Share {
    private long held;

    void reserve(long bytes, String source, Reason reason) {
      if (held + bytes > mostForOne) {
        throw new Problem(
            reason,
            "%s is too large: with the resource's other inputs it passes the limit of %d MiB of the operator's memory. Make it smaller, or raise the operator's memory limit."
                .formatted(source, mostForOne >> 20));
      }
      long end = System.nanoTime() + patience.toNanos();
      synchronized (MemoryBudget.this) {
        while (!grant(bytes)) {
          if (!await(end - System.nanoTime())) {
            throw new StillWaiting(
                source + " is large, and waits for room in the operator's memory.");
          }
        }
        held += bytes;
      }
    }

    private boolean grant(long bytes) {
      if (equals(beyondPool)) {
        return true;
      }
      if (held + bytes <= Math.max(ALWAYS_GRANTED, free - bytes)) {
        free -= bytes;
        return true;
      }
      if (beyondPool != null) {
        return false;
      }
      beyondPool = this;
      free += held;
      MemoryBudget.this.notifyAll();
      return true;
    }

    private boolean await(long nanos) {
      try {
        TimeUnit.NANOSECONDS.timedWait(MemoryBudget.this, nanos);
        return nanos > 0;
      } catch (InterruptedException stopping) {
        Thread.currentThread().interrupt();
        return false;
      }
    }

    void release() {
      synchronized (MemoryBudget.this) {
        if (equals(beyondPool)) {
          beyondPool = null;
        } else {
          free += held;
        }
        MemoryBudget.this.notifyAll();
      }
    }
  }
}
