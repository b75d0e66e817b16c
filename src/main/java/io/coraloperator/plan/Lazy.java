package io.coraloperator.plan;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A remote read that the steps of one reconcile share. It is made on first use, and its failure is
 * kept too, so a dead server costs a reconcile one time-out.
 */
public final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> read;
  private @Nullable T value;
  private @Nullable Interruption failure;

  public Lazy(Supplier<T> read) {
    this.read = read;
  }

  public static <T> Lazy<T> of(T known) {
    var lazy = new Lazy<>(() -> known);
    lazy.set(known);
    return lazy;
  }

  @Override
  public synchronized T get() {
    if (failure != null) {
      throw failure;
    }
    if (value == null) {
      try {
        value = read.get();
      } catch (Interruption interruption) {
        failure = interruption;
        throw interruption;
      }
    }
    return value;
  }

  /** The value if some step has read it already. */
  public synchronized Optional<T> known() {
    return Optional.ofNullable(value);
  }

  /** Records what a write returned, for the steps that follow. */
  public synchronized void set(T written) {
    value = written;
    failure = null;
  }

  /** Makes the next use read again. */
  public synchronized void forget() {
    value = null;
    failure = null;
  }
}
