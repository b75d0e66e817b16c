package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** An ExternalName Service. */
public record DnsMappingSpec(
    @JsonPropertyDescription("The Service's namespace, which must exist.")
        @Default("default")
        @Pattern(Api.LABEL)
        @Size(max = 63)
        String namespace,
    @JsonPropertyDescription("The host that the name stands for.")
        @Required
        @Pattern("^[A-Za-z0-9]([-A-Za-z0-9.]*)$")
        @Size(max = 253)
        String targetDns,
    @JsonPropertyDescription(
            "The host's port, for those who read the Service. A DNS alias translates no port.")
        @Min(1)
        @Max(65535)
        @Nullable Integer targetPort) {}
