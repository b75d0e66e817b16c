package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** What an adopted identity had, so that it comes back the same if somebody deletes it. */
public record AdoptedSettings(
    @Required @JsonPropertyDescription("Whether it could lower minimums.") boolean lowerMinimums,
    @JsonPropertyDescription("EKS: how the agent's pod got it.")
        EksOptions.@Nullable Identity identity) {}
