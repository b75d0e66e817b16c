package io.coraloperator.helm.program;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.plan.Lazy;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * What helm has answered lately, by a fingerprint of the question. Those who ask at once share one
 * run.
 */
final class Answers<T> {
  private final Cache<String, Lazy<T>> answers;

  /** {@code size} is in bytes. */
  Answers(ToIntFunction<T> size) {
    answers =
        Caffeine.newBuilder()
            .maximumWeight(16 << 20)
            .<String, Lazy<T>>weigher(
                (_, answer) -> 200 + answer.known().map(size::applyAsInt).orElse(0))
            .expireAfterAccess(Duration.ofHours(2))
            .build();
  }

  /** A run that is interrupted leaves no answer. */
  T get(String question, Supplier<T> ask) {
    Lazy<T> shared = answers.get(question, _ -> new Lazy<>(ask));
    try {
      T answer = shared.get();
      // This weighs it, and lets go of the reconcile that asked.
      answers.put(question, Lazy.of(answer));
      return answer;
    } catch (RuntimeException interrupted) {
      answers.asMap().remove(question, shared);
      throw interrupted;
    }
  }
}
