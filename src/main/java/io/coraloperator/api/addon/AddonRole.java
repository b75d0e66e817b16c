package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.cluster.EksOptions;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** An add-on's identity in its cloud. */
@ValidationRule(
    value =
        "!has(self.managedIdentity) || !(has(self.arn) || has(self.identity) || has(self.policy))",
    message = "managedIdentity is for AKS, and arn, identity and policy are for EKS")
@ValidationRule(
    value =
        "!has(self.managedIdentity) || self.managedIdentity.matches(r'^"
            + AddonRole.MANAGED_IDENTITY
            + "$')",
    message =
        "managedIdentity must be the resource id of a user-assigned identity, as az identity show --query id prints it")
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
        @Nullable Policy policy,
    @JsonPropertyDescription(
            "For helm on AKS, the resource id of an existing managed identity, which the account's allowedIdentities must match. It gets a federated credential.")
        @Size(max = 400)
        @Nullable String managedIdentity) {
  /** Its groups are the subscription, the resource group and the name. */
  public static final String MANAGED_IDENTITY =
      "(?i:/subscriptions/([0-9a-f-]{36})/resourceGroups/([-_.()\\p{L}\\p{N}]{0,89}[-_()\\p{L}\\p{N}])/providers/Microsoft[.]ManagedIdentity/userAssignedIdentities/([a-z0-9][a-z0-9_-]{2,127}))";

  /** The two kinds of IAM policy. */
  public enum Policy {
    @JsonProperty("Inline")
    INLINE,
    @JsonProperty("Managed")
    MANAGED
  }
}
