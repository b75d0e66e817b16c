package io.coraloperator.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The status fields that every kind has. */
public interface Progress {
  @JsonPropertyDescription("The generation of the spec that this status describes.")
  @Nullable Long observedGeneration();

  @JsonPropertyDescription(
      "Ready, Reconciling (still trying), Stalled (needs a person), and the details behind them.")
  @Nullable List<StatusCondition> conditions();

  @JsonPropertyDescription(
      "The value of the coral-operator.io/reconcile-at annotation at the last reconcile.")
  @Nullable String lastHandledReconcileAt();

  default Optional<StatusCondition> condition(String type) {
    return requireNonNullElse(conditions(), List.<StatusCondition>of()).stream()
        .filter(c -> c.type().equals(type))
        .findFirst();
  }
}
