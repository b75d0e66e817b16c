package io.coraloperator.api.nodepool;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A taint on every node of a pool. */
public record NodeTaint(
    @Required
        @Size(max = 316)
        @Pattern(
            "^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$")
        @JsonPropertyDescription("The taint's key.")
        String key,
    @Size(max = 63)
        @Pattern("^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$")
        @JsonPropertyDescription("The taint's value, if it has one.")
        @Nullable String value,
    @Required @JsonPropertyDescription("What happens to pods that do not tolerate it.")
        Effect effect) {

  public NodeTaint {
    value = requireNonNullElse(value, "");
  }

  /** Reads {@code key=value:Effect} or {@code key:Effect}. */
  public static NodeTaint parse(String text) {
    int colon = text.lastIndexOf(':');
    String[] pair = text.substring(0, colon).split("=", 2);
    String effect = text.substring(colon + 1);
    return new NodeTaint(
        pair[0],
        pair.length == 2 ? pair[1] : "",
        Stream.of(Effect.values())
            .filter(known -> known.toString().equalsIgnoreCase(effect))
            .findFirst()
            .orElseThrow());
  }

  @Override
  public String toString() {
    return key + "=" + value + ":" + effect;
  }

  /** The effects that Kubernetes knows. */
  public enum Effect {
    @JsonProperty("NoSchedule")
    NO_SCHEDULE,
    @JsonProperty("PreferNoSchedule")
    PREFER_NO_SCHEDULE,
    @JsonProperty("NoExecute")
    NO_EXECUTE;

    @Override
    public String toString() {
      return switch (this) {
        case NO_SCHEDULE -> "NoSchedule";
        case PREFER_NO_SCHEDULE -> "PreferNoSchedule";
        case NO_EXECUTE -> "NoExecute";
      };
    }
  }
}
