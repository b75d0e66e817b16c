package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** How far a deletion, or the removal of spec.agent, has come. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RemovalRecord(
    @Required
        @JsonPropertyDescription(
            "Undecided: it may yet be a hand-over. Inactive: for now it removes nothing from a live cluster. Pending: it has not started. Held: it is part of a burst. Started: it is under way.")
        State state,
    @Required @JsonPropertyDescription("When it was asked for.") String askedAt,
    @JsonPropertyDescription("When a pending removal starts, unless it is held first.")
        @Nullable String startsAt) {

  /** The stages of a removal. */
  public enum State {
    @JsonProperty("Undecided")
    UNDECIDED,
    @JsonProperty("Inactive")
    INACTIVE,
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("Held")
    HELD,
    @JsonProperty("Started")
    STARTED
  }
}
