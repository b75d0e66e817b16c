package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings of Fargate's built-in log router. */
public record FargateLoggingSpec(
    @JsonPropertyDescription(
            "The pod execution roles that get the right to write logs. The account's allowedRoles must match each.")
        @Required
        @Size(min = 1, max = 20)
        List<String> executionRoleArns,
    @JsonPropertyDescription("The log group. By default a new one, named after the cluster.")
        @Nullable LogGroupSpec logGroup,
    @JsonPropertyDescription("The start of each log stream's name.")
        @Default("fargate")
        @Pattern("^[!-)+-9;-~]{1,200}$")
        String streamPrefix,
    @JsonPropertyDescription("Adds each pod's name, namespace and labels to its records.")
        @Default("true")
        boolean includeKubernetesMetadata,
    @JsonPropertyDescription("Whole [FILTER] sections.") @Nullable String filters,
    @JsonPropertyDescription("Whole [PARSER] sections.") @Nullable String parsers) {}
