package io.coraloperator.plan;

import java.util.Optional;
import java.util.function.Supplier;

/** What a remote read came to. A failure says nothing about whether the thing exists. */
public sealed interface Read<T> {
  /** The thing exists. */
  record Found<T>(T value) implements Read<T> {}

  /** The server answered that there is no such thing. */
  record Absent<T>() implements Read<T> {}

  /** The operator could not tell, or not yet. */
  record Failed<T>(Interruption cause) implements Read<T> {}

  /** Makes a read that gives empty for a thing that does not exist. */
  static <T> Read<T> optional(Supplier<Optional<T>> read) {
    try {
      return read.get().<Read<T>>map(Found::new).orElseGet(Absent::new);
    } catch (Interruption cause) {
      return new Failed<>(cause);
    }
  }

  /** Makes a read that either has a value or fails. */
  static <T> Read<T> of(Supplier<T> read) {
    return optional(() -> Optional.of(read.get()));
  }
}
