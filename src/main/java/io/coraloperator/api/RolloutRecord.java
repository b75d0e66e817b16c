package io.coraloperator.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a member of a rollout stands. Only the member writes it, and the rollout decides from it.
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record RolloutRecord(
    @JsonPropertyDescription(
            "The CoralRollout. A waiting change stays with it, whatever rolloutRef becomes.")
        String name,
    @JsonPropertyDescription("Installing, Waiting (for its wave), Started, Soaking or Done.")
        State state,
    @JsonPropertyDescription("The gated inputs that it last saw.") Inputs inputs,
    @JsonPropertyDescription(
            "The gated fields that it may run, and from which drift is repaired while a change waits.")
        @Nullable Applied applied,
    @JsonPropertyDescription("Its latest change.") @Nullable Change change,
    @JsonPropertyDescription("How what it runs is doing.") Health health,
    @JsonPropertyDescription("Since when that has been so.") String since,
    @JsonPropertyDescription("The last few versions that it has run for a whole soak.")
        @Nullable List<String> provedVersions,
    @JsonPropertyDescription("The changes that it has left unfinished since it last finished one.")
        @Nullable Left left) {

  /** The way of a change through one member. */
  public enum State {
    @JsonProperty("Installing")
    INSTALLING,
    @JsonProperty("Waiting")
    WAITING,
    @JsonProperty("Started")
    STARTED,
    @JsonProperty("Soaking")
    SOAKING,
    @JsonProperty("Done")
    DONE
  }

  /**
   * What a reconcile found. Contested is the doing of another manager, and no failure of a change.
   */
  public enum Health {
    @JsonProperty("Healthy")
    HEALTHY,
    @JsonProperty("Busy")
    BUSY,
    @JsonProperty("Retrying")
    RETRYING,
    @JsonProperty("Unhealthy")
    UNHEALTHY,
    @JsonProperty("Unreachable")
    UNREACHABLE,
    @JsonProperty("Contested")
    CONTESTED
  }

  /** The fields and values whose edit is gated. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Inputs(
      @JsonPropertyDescription("The generation of the spec.") long generation,
      @JsonPropertyDescription("The resource version of each entry of valuesFrom.")
          @Nullable List<String> sources,
      @JsonPropertyDescription(
              "A short fingerprint of each input's name and value. Those of Secrets are salted.")
          @Nullable String digests,
      @JsonPropertyDescription("The chart and its version, or a managed add-on's exact version.")
          @Nullable String version) {
    public Digests parsed() {
      return Digests.parse(requireNonNullElse(digests, ""));
    }
  }

  /** The spec that was last let through. */
  public record Applied(
      @JsonPropertyDescription("Its generation.") long generation,
      @JsonPropertyDescription("Its gated fields but the Helm values, as JSON.") String fields) {}

  /** The difference between its inputs and those that it last ran healthily. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Change(
      @JsonPropertyDescription(
              "The change's name, for an approval. Equal edits have the same one on every cluster.")
          String id,
      @JsonPropertyDescription("What it changes.") String summary,
      @JsonPropertyDescription("The wave that it keeps until it is finished.")
          @Nullable String wave,
      @JsonPropertyDescription("When it was first seen.") String seenAt,
      @JsonPropertyDescription("The inputs that it started from. Unset, they are not known.")
          @Nullable String from,
      @JsonPropertyDescription("Whether those had been through their soak.") boolean fromProved,
      @JsonPropertyDescription("Whether it overtook another change that had not become healthy.")
          boolean overtook,
      @JsonPropertyDescription(
              "Whether the member was broken before, so that a failure is not this change's.")
          boolean brokenBefore,
      @JsonPropertyDescription("The change that it takes back exactly, if any.")
          @Nullable String undoes,
      @JsonPropertyDescription(
              "The last few changes that it ran before, each as its name and a fingerprint of the inputs that it started from.")
          @Nullable List<String> follows) {
    public Change with(@Nullable String inWave, boolean broken) {
      return new Change(
          id, summary, inWave, seenAt, from, fromProved, overtook, broken, undoes, follows);
    }

    public Change startingFrom(String other) {
      return new Change(
          id, summary, wave, seenAt, other, fromProved, overtook, brokenBefore, undoes, follows);
    }
  }

  /** Changes that were taken back or overtaken. */
  public record Left(
      @JsonPropertyDescription("Their names, the latest first.") List<String> changes,
      @JsonPropertyDescription("When it left the latest.") String at,
      @JsonPropertyDescription("Whether that was reverted, or replaced after it had started.")
          boolean withdrawn) {}

  /** What its latest change has set or removed. */
  public Digests edits() {
    return inputs
        .parsed()
        .since(Digests.parse(Optional.ofNullable(change).map(Change::from).orElse("")));
  }

  /** The wave of its unfinished change. */
  public Optional<String> keptWave() {
    return Optional.ofNullable(change).filter(_ -> state != State.DONE).map(Change::wave);
  }

  public List<String> versions() {
    return requireNonNullElse(provedVersions, List.of());
  }
}
