package io.coraloperator.plan;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Lets a step give up its place among the running reconciles while a remote server is slow, so that
 * others can work meanwhile. For a wait that ends the step, see {@link Finding.Waiting}.
 */
public final class Waits {
  /** A healthy server's first answer comes well within this. */
  private static final Duration FIRST_ANSWER = Duration.ofMillis(200);

  /** On a busy machine every first answer is late, and a whole fleet would start at once. */
  private static final int MOST_SET_ASIDE = 200;

  private static final ScopedValue<Slot> CURRENT = ScopedValue.newInstance();

  /** A run's place among those at work. */
  public interface Slot {
    /** Gives the place up if the call outlasts {@code patience}, unless so many others have. */
    <T> T yieldingAfter(Duration patience, int mostSetAside, Supplier<T> call);

    void waitFor(String message);

    void reportTo(Consumer<String> reporter);
  }

  private Waits() {}

  public static <T> T in(Slot slot, Supplier<T> run) {
    return ScopedValue.where(CURRENT, slot).call(run::get);
  }

  /** For the first call to a server that may be dead. */
  public static <T> T mayHang(Supplier<T> call) {
    return CURRENT.isBound()
        ? CURRENT.get().yieldingAfter(FIRST_ANSWER, MOST_SET_ASIDE, call)
        : call.get();
  }

  /** Yields however many others have, since what it waits for may itself need a place. */
  public static <T> T yieldingAfter(Duration patience, Supplier<T> call) {
    return CURRENT.isBound()
        ? CURRENT.get().yieldingAfter(patience, Integer.MAX_VALUE, call)
        : call.get();
  }

  /** Says in status what a step is kept waiting by, and gives up its place until the step ends. */
  public static void waitingFor(String message) {
    if (CURRENT.isBound()) {
      CURRENT.get().waitFor(message);
    }
  }

  /** Sets where the present run's {@link #waitingFor} goes. */
  public static void reportWaitsTo(Consumer<String> reporter) {
    if (CURRENT.isBound()) {
      CURRENT.get().reportTo(reporter);
    }
  }
}
