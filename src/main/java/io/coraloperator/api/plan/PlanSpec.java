package io.coraloperator.api.plan;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;

/** What a CoralPlan asks. */
@ValidationRule(
    value = "self == oldSelf",
    message = "a plan cannot change; create another CoralPlan")
public record PlanSpec(
    @Required
        @Size(max = MOST_PACKED)
        @JsonPropertyDescription("The manifests of this namespace, as JSON in gzip and base64.")
        String manifests,
    @Default("false")
        @JsonPropertyDescription("Whether they come with the manifests from before the change.")
        boolean withBase,
    @Default("false")
        @JsonPropertyDescription("Leaves out the resources that the change does not touch.")
        boolean changedOnly) {
  public static final int MOST_PACKED = 512 << 10;
  public static final int MOST_MEBIBYTES = 8;
  public static final int MOST_MANIFESTS = 5000;
  public static final int MOST_NODES = 500_000;
}
