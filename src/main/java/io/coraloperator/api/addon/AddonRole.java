package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.cluster.EksOptions;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** An add-on's IAM role. */
@ValidationRule(
    value = "!(has(self.arn) && has(self.policy))",
    message = "an existing role is used as it is, so policy does not apply to it")
public record AddonRole(
    @JsonPropertyDescription(
            "An existing role, which the account's allowedRoles must match. It is never written to. One in another AWS account is given by IRSA.")
        @Pattern(Api.ROLE_ARN)
        @Size(max = 700)
        @Nullable String arn,
    @JsonPropertyDescription(
            "How pods get the role: PodIdentity or IRSA. By default PodIdentity, or IRSA on Fargate.")
        EksOptions.@Nullable Identity identity,
    @JsonPropertyDescription(
            "How the operator's own policy is attached: Inline, the default, or Managed.")
        @Nullable Policy policy) {
  /** The two kinds of IAM policy. */
  public enum Policy {
    @JsonProperty("Inline")
    INLINE,
    @JsonProperty("Managed")
    MANAGED
  }
}
