package io.coraloperator.api.nodepool;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What only an EKS managed node group has. A field that is left out gets EKS's default, or stays as
 * it is.
 */
@ValidationRule(
    value =
        "!has(self.nodeRoleArn) || self.nodeRoleArn.matches('^arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+$')",
    message = "nodeRoleArn must be an IAM role's ARN (arn:aws:iam::ACCOUNT:role/NAME)")
@ValidationRule(
    value = "!has(self.releaseVersion) || !has(self.amiType) || self.amiType != 'CUSTOM'",
    message = "a CUSTOM image has no releaseVersion; raise launchTemplate.version instead")
public record EksPoolOptions(
    @Size(min = 1, max = 20)
        @JsonPropertyDescription("Several instance types, in place of machineType. Fixed.")
        @Nullable List<String> instanceTypes,
    @JsonPropertyDescription("How the instances are bought. Fixed.")
        @Nullable CapacityType capacityType,
    @Size(max = 64)
        @JsonPropertyDescription(
            "The node image, such as AL2023_x86_64_STANDARD or BOTTLEROCKET_ARM_64. Fixed.")
        @Nullable String amiType,
    @Size(min = 1, max = 50)
        @JsonPropertyDescription(
            "The ids of the nodes' subnets, which also decide their zones. A new group needs them. Fixed.")
        @Nullable List<String> subnets,
    @Size(max = 2048)
        @JsonPropertyDescription(
            "The nodes' IAM role, which must match the account's allowedRoles. A new group needs it. Fixed.")
        @Nullable String nodeRoleArn,
    @JsonPropertyDescription("An existing EC2 launch template.")
        @Nullable LaunchTemplate launchTemplate,
    // Left out when unset, or the fingerprint in a pool's upgrade tag would change.
    @JsonInclude(JsonInclude.Include.NON_NULL)
        @Size(max = 64)
        @Pattern("^[0-9][0-9A-Za-z.-]*$")
        @JsonPropertyDescription(
            "The release of EKS's node image, such as 1.34.1-20251103. A newer one replaces the nodes; a group is never downgraded.")
        @Nullable String releaseVersion,
    @JsonInclude(JsonInclude.Include.NON_NULL)
        @JsonPropertyDescription(
            "Lets an upgrade terminate a node whose pods a disruption budget keeps. By default the upgrade fails instead.")
        @Nullable Boolean forceUpdate,
    @JsonInclude(JsonInclude.Include.NON_NULL)
        @JsonPropertyDescription("Lets EKS replace unhealthy nodes.")
        @Nullable Boolean nodeRepair) {

  public static final EksPoolOptions NONE =
      new EksPoolOptions(null, null, null, null, null, null, null, null, null);

  /** How the instances are bought. */
  public enum CapacityType {
    ON_DEMAND,
    SPOT,
    CAPACITY_BLOCK
  }

  /** One version of a launch template. */
  @ValidationRule(
      value = "has(self.id) != has(self.name)",
      message = "name the launch template by id or by name, not both")
  public record LaunchTemplate(
      @Size(max = 64) @JsonPropertyDescription("The template's id. Fixed.") @Nullable String id,
      @Size(max = 128) @JsonPropertyDescription("The template's name. Fixed.")
          @Nullable String name,
      @Min(1)
          @JsonPropertyDescription(
              "The template's version. A change replaces the nodes, a few at a time. Unset, a new group gets the default version.")
          @Nullable Integer version) {}
}
