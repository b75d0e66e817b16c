package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Where a chart is installed. */
public record ReleaseSpec(
    @JsonPropertyDescription("The Helm release's name. By default, the chart's.")
        @Pattern(Api.LABEL)
        @Size(max = 53)
        @Nullable String name,
    @JsonPropertyDescription(
            "Its namespace, which is created if need be. By default kube-system, or amazon-cloudwatch for the CloudWatch agent.")
        @Pattern(Api.LABEL)
        @Size(max = 63)
        @Nullable String namespace,
    @JsonPropertyDescription(
            "The service account of its pods, which gets the role. By default the upstream chart's name, or for helm the release's.")
        @Pattern(Api.NAME)
        @Size(max = 253)
        @Nullable String serviceAccount) {
  /** The same, with its defaults filled in. */
  public record Place(String namespace, String name, String serviceAccount) {}
}
