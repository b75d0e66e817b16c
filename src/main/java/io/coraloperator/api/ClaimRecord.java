package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** Where a resource stands among those that declare the same thing on the same cluster. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ClaimRecord(
    @Required
        @JsonPropertyDescription(
            "None: it has not shown that it can do the job. Unproven: it has the finalizer, has lost its status, and could not ask yet.  Standby: it can, and waits. Requested: it is about to take the claim. Held: it manages the thing. Offered: it is handing over.")
        State state,
    @JsonPropertyDescription("Since when it has held the claim, or waited for it.")
        @Nullable String since,
    @JsonPropertyDescription("The cloud id of the cluster that the claim is on.")
        @Nullable String clusterId,
    @JsonPropertyDescription("The UID of that cluster's kube-system namespace.")
        @Nullable String clusterUid,
    @JsonPropertyDescription("Since when the holder's credentials have been refused.")
        @Nullable String refusedSince) {

  /** The steps from no claim to holding one and passing it on. */
  public enum State {
    @JsonProperty("None")
    NONE,
    @JsonProperty("Unproven")
    UNPROVEN,
    @JsonProperty("Standby")
    STANDBY,
    @JsonProperty("Requested")
    REQUESTED,
    @JsonProperty("Held")
    HELD,
    @JsonProperty("Offered")
    OFFERED;

    public boolean holds() {
      return this == HELD || this == OFFERED;
    }
  }
}
