package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of {@code status.plan}. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record PlannedChange(
    @Required @JsonPropertyDescription("The cloud or cluster object that would change.")
        String object,
    @Required @JsonPropertyDescription("What would be done to it.") String action,
    @JsonPropertyDescription("The fields that would change. Secret values are hidden.")
        @Nullable List<FieldChange> fields,
    @JsonPropertyDescription("The Helm release whose install or upgrade makes this change.")
        @Nullable String partOf) {}
