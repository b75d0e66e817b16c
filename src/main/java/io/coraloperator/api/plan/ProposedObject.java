package io.coraloperator.api.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.coraloperator.api.InlineValues;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One object of a CoralPlan's manifests. Of a Secret there is only the name.
 *
 * @param after null if the change removes it
 * @param before null if the base lacks it, or has it just as {@code after}
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record ProposedObject(
    String kind,
    String name,
    @Nullable InlineValues after,
    @Nullable InlineValues before,
    boolean asInBase) {
  public Optional<InlineValues> inBase() {
    return Optional.ofNullable(asInBase ? after : before);
  }

  public String resource() {
    return kind + " " + name;
  }
}
