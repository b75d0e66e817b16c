package io.coraloperator.sandbox.live;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/**
 * What a live trial came to, in Markdown. It quotes only what the operator shows, which holds no
 * secret.
 */
final class Report {
  private final StringBuilder rows = new StringBuilder();
  private final StringBuilder details = new StringBuilder();
  private final Consumer<String> out;
  private boolean passed = true;

  Report(Consumer<String> out) {
    this.out = out;
  }

  /** Runs one stage, and tells whether it passed. */
  @CanIgnoreReturnValue
  boolean stage(String name, Runnable stage) {
    out.accept(name + "...");
    var began = Instant.now();
    Optional<String> failure = Optional.empty();
    try {
      stage.run();
    } catch (RuntimeException e) {
      failure =
          Optional.of(
              StringUtils.normalizeSpace(String.valueOf(e.getMessage())).replace("|", "\\|"));
    }
    passed &= failure.isEmpty();
    rows.append(
        "| %s | %d s | %s |%n"
            .formatted(
                name,
                Duration.between(began, Instant.now()).toSeconds(),
                failure.map("Failed: "::concat).orElse("Passed")));
    return failure.isEmpty();
  }

  void attach(String title, String text) {
    details.append("%n## %s%n%n```%n%s%n```%n".formatted(title, text.strip()));
  }

  boolean passed() {
    return passed;
  }

  @Override
  public String toString() {
    return "# coral-operator live test%n%n| Stage | Took | Result |%n|---|---|---|%n%s%s"
        .formatted(rows, details);
  }
}
