package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The AWS Load Balancer Controller's settings. */
public record LoadBalancerControllerSpec(
    @JsonPropertyDescription("Tags for every AWS resource that the controller makes.")
        @Nullable Map<String, String> defaultTags) {}
