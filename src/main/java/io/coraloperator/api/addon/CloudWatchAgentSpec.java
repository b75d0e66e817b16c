package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** The CloudWatch agent's settings. */
public record CloudWatchAgentSpec(
    @JsonPropertyDescription(
            "Reports the detailed metrics, which AWS bills differently. The chart has them on.")
        @Nullable Boolean enhancedContainerInsights) {}
