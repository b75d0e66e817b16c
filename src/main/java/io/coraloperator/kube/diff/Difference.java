package io.coraloperator.kube.diff;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.FieldChange;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One field that a write would change.
 *
 * @param path keys, and for a list's entry its name or else its index
 * @param name the same as people read it: spec.containers[agent].image
 */
public record Difference(List<String> path, String name, JsonNode before, JsonNode after) {
  /** Where a chart, or a person, may have put a secret. */
  private static final Pattern MAY_BE_SECRET =
      Pattern.compile(
          "(^|\\.)(data|stringData|binaryData|env|args|command|annotations|httpHeaders)\\b|(?i)(password|token|secret|apiKey|credentials?)$");

  public FieldChange shown() {
    return new FieldChange(name, shown(before), shown(after));
  }

  private @Nullable String shown(JsonNode value) {
    if (value.isMissingNode()) {
      return null;
    }
    if (value.path(0).isObject()) {
      return value.size() + " entries";
    }
    return MAY_BE_SECRET.matcher(name).find() || (value.isObject() && !value.isEmpty())
        ? FieldChange.HIDDEN
        : value.isTextual() ? value.asText() : value.toString();
  }
}
