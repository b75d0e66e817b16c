package io.coraloperator.cli.plan;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.cli.input.Mistake;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that a run of plan came to, as -o json prints it.
 *
 * @param secrets those of the input, which were not uploaded
 */
record Report(Outcome result, List<Entry> resources, List<String> secrets, List<Mistake> errors) {
  enum Outcome {
    NO_CHANGES,
    CHANGES,
    ERROR
  }

  /** The file is empty for a live resource that only reads something of the input. */
  record Entry(String namespace, String file, @JsonUnwrapped ResourcePlan plan) {
    /** An edit whose effect is hidden is taken to have one. */
    boolean changes() {
      return !plan.changes().isEmpty()
          || (plan.incomplete() && plan.edit() != ResourcePlan.Edit.UNCHANGED);
    }

    String title() {
      return plan.kind()
          + " "
          + (plan.kind().equals("CoralAccount") ? "" : namespace + "/")
          + plan.name();
    }
  }

  static Report of(List<Entry> entries, List<String> secrets, List<Mistake> mistakes) {
    List<Entry> sorted = entries.stream().sorted(Comparator.comparing(Entry::title)).toList();
    List<Mistake> errors =
        Stream.concat(
                mistakes.stream(),
                sorted.stream()
                    .flatMap(
                        entry ->
                            entry.plan().errors().stream()
                                .map(
                                    fault ->
                                        new Mistake(
                                            entry.file(),
                                            entry.title(),
                                            fault.field(),
                                            (fault.field().isEmpty() ? fault.reason() + ": " : "")
                                                + fault.message()))))
            .toList();
    return new Report(
        !errors.isEmpty()
            ? Outcome.ERROR
            : sorted.stream().anyMatch(entry -> entry.changes() || !entry.plan().drift().isEmpty())
                ? Outcome.CHANGES
                : Outcome.NO_CHANGES,
        sorted,
        secrets,
        errors);
  }

  int exitStatus() {
    return switch (result) {
      case NO_CHANGES -> 0;
      case ERROR -> 1;
      case CHANGES -> 2;
    };
  }
}
