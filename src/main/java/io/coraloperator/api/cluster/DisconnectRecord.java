package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** The times that a disconnect waits on. Losing them only makes it wait again. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DisconnectRecord(
    @Required @JsonPropertyDescription("When the disconnect began.") String startedAt,
    @JsonPropertyDescription(
            "When cloud access was revoked from an agent that may still be running.")
        @Nullable String accessRevokedAt,
    @JsonPropertyDescription("Since when the cloud has said that the cluster does not exist.")
        @Nullable String notFoundSince) {}
