package io.coraloperator.operator;

import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.Managed;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The mode and suspend that are in force for a resource: its own, then those of its cluster. */
public record Controls(List<Managed> sources) {
  public boolean planning() {
    return plannedBy().isPresent();
  }

  public boolean suspended() {
    return suspendedBy().isPresent();
  }

  public boolean frozen() {
    return planning() || suspended();
  }

  /** The field that sets Plan mode, as messages name it. */
  public String modeField() {
    return field("spec.mode", plannedBy());
  }

  public String suspendField() {
    return field("spec.suspend", suspendedBy());
  }

  /** Says so if the resource plans only because its cluster does. */
  String note() {
    return plannedBy()
        .filter(source -> !source.equals(sources.getFirst()))
        .map(
            source ->
                " Nothing is changed while %s %s is in Plan mode."
                    .formatted(source.getKind(), source.getMetadata().getName()))
        .orElse("");
  }

  private Optional<Managed> plannedBy() {
    return first(spec -> spec.mode() == Lifecycle.Mode.PLAN);
  }

  private Optional<Managed> suspendedBy() {
    return first(Lifecycle::suspend);
  }

  private Optional<Managed> first(Predicate<Lifecycle> test) {
    return sources.stream().filter(source -> test.test(source.getSpec())).findFirst();
  }

  private String field(String name, Optional<Managed> source) {
    return source
        .filter(found -> !found.equals(sources.getFirst()))
        .map(found -> "%s of %s %s".formatted(name, found.getKind(), found.getMetadata().getName()))
        .orElse(name);
  }
}
