package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** A PriorityClass. */
@ValidationRule(
    value = "self.value <= 1000000000",
    message = "value must be at most 1000000000; higher ones are the system's")
public record PriorityClassSpec(
    @JsonPropertyDescription(
            "The priority. Changing it replaces the class; running pods keep theirs.")
        @Required
        int value,
    @JsonPropertyDescription("When the class should be used.") @Nullable String description,
    @JsonPropertyDescription("Gives this priority to pods that name no class.") @Default("false")
        boolean globalDefault) {}
