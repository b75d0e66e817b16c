package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Objects of a release, or fields of them, that are left to others. */
public record IgnoredDrift(
    @Required
        @Size(min = 1, max = 63)
        @JsonPropertyDescription("The objects' kind, such as Deployment; * for any.")
        String kind,
    @Size(min = 1, max = 253)
        @JsonPropertyDescription("Their name, where * stands for any text. Unset, any.")
        @Nullable String name,
    @Size(min = 1, max = 63) @JsonPropertyDescription("Their namespace. Unset, any.")
        @Nullable String namespace,
    @Size(min = 1, max = 32)
        @JsonPropertyDescription(
            "JSON pointers, such as /spec/replicas. A list's entry goes by its index or its name, and * stands for all. Unset, the whole object is left, even if it is deleted.")
        @Nullable List<String> paths) {
  public static final String DESCRIPTION =
      "Objects and fields that are left to others, and not put back. An upgrade still sets them.";
}
