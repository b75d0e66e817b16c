package io.coraloperator.api.rollout;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a CoralRollout declares. */
@ValidationRule(
    value = "self.waves.all(a, self.waves.exists_one(b, a.name == b.name))",
    message = "two waves have the same name; give each its own")
@ValidationRule(
    value = "self.settle.matches('" + Wave.DURATION + "') && self.settle != ''",
    message = "settle must be a duration such as 0s, 30s or 5m")
public record RolloutSpec(
    @Default("30s")
        @Size(max = 20)
        @JsonPropertyDescription(
            "How long members must have stopped changing before a wave starts.")
        String settle,
    @Default("false")
        @JsonPropertyDescription(
            "Lets no more changes start. Those under way finish, and drift is still repaired.")
        boolean suspend,
    @Required
        @Size(min = 1, max = 10)
        @JsonPropertyDescription(
            "A cluster is in the first wave that matches it. The others form a last wave, _rest.")
        List<Wave> waves) {

  public Duration settleTime() {
    return Duration.parse("PT" + settle);
  }

  /** The declared waves, and the last one for the rest. */
  public List<Wave> allWaves() {
    return Stream.concat(waves.stream(), Stream.of(Wave.REST)).toList();
  }

  /** The wave of a cluster with these labels. */
  public Wave waveOf(Map<String, String> labels) {
    return waves.stream().filter(wave -> wave.matches(labels)).findFirst().orElse(Wave.REST);
  }

  /**
   * The wave that a change keeps, or if that has been renamed or removed, the one for these labels.
   */
  public Wave waveOf(Optional<String> kept, Map<String, String> labels) {
    return allWaves().stream()
        .filter(wave -> kept.equals(Optional.of(wave.name())))
        .findFirst()
        .orElseGet(() -> waveOf(labels));
  }
}
