package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The agent's identity on EKS. */
@ValidationRule(
    value = "!has(self.roleName) || self.roleName.matches('^[A-Za-z0-9_+=,.@-]{1,64}$')",
    message =
        "roleName must be an IAM role's name, not its ARN: at most 64 letters, digits and _+=,.@-")
public record EksOptions(
    @JsonPropertyDescription(
            "How the agent's pod gets its role. Unset, an adopted cluster keeps what it has and any other gets PodIdentity.")
        @Nullable Identity identity,
    @Size(max = 2048)
        @JsonPropertyDescription("The IAM role's name, in place of zoorik-agent-<cluster>.")
        @Nullable String roleName,
    @JsonPropertyDescription(
            "Lets the agent describe EBS volumes, as newer builds of zoorikctl do. Unset, the role keeps what it has, and a new one lacks the right.")
        @Nullable Boolean describeVolumes) {

  /** The two ways in which EKS gives a pod an IAM role. */
  public enum Identity {
    @JsonProperty("PodIdentity")
    POD_IDENTITY,
    IRSA
  }
}
