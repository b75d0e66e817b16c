package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.ChartSource;
import io.coraloperator.api.NameRef;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** A service's chart. What is left out is the upstream chart's. */
@ValidationRule(value = ChartSource.REPOSITORY_RULE, message = ChartSource.REPOSITORY_MESSAGE)
@ValidationRule(value = ChartSource.NAME_RULE, message = ChartSource.NAME_MESSAGE)
@ValidationRule(value = ChartSource.VERSION_RULE, message = ChartSource.VERSION_MESSAGE)
public record AddonChart(
    @Nullable String repository,
    @Nullable String name,
    @JsonPropertyDescription(
            "The chart's exact version. Unset, an installed release keeps the one it has.")
        @Nullable String version,
    @Nullable String digest,
    @Nullable NameRef pullSecretRef)
    implements ChartSource {}
