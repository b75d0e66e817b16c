package io.coraloperator.api.nodepool;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/**
 * What only an AKS agent pool has. A field that is left out gets AKS's default, or stays as it is.
 */
@ValidationRule(
    value =
        "!has(self.mode) || self.mode != 'System' || ((!has(self.osType) || self.osType == 'Linux') && (!has(self.priority) || self.priority == 'Regular'))",
    message = "a System pool must be Linux, and cannot be Spot")
@ValidationRule(
    value =
        "!(has(self.spotMaxPrice) || has(self.evictionPolicy)) || (has(self.priority) && self.priority == 'Spot')",
    message = "spotMaxPrice and evictionPolicy apply only when priority is Spot")
public record AksPoolOptions(
    @JsonPropertyDescription(
            "System pools host the cluster's own pods. Unset, a new pool is User and an existing one stays as it is.")
        @Nullable Mode mode,
    @JsonPropertyDescription("The nodes' operating system. Fixed.") @Nullable OsType osType,
    @Size(max = 64)
        @JsonPropertyDescription(
            "The node image, such as Ubuntu, AzureLinux or Windows2022. Fixed.")
        @Nullable String osSku,
    @JsonPropertyDescription("Where the OS disk lives. Fixed.") @Nullable OsDiskType osDiskType,
    @Min(10) @Max(250) @JsonPropertyDescription("The most pods on one node. Fixed.")
        @Nullable Integer maxPods,
    @Size(max = 1024) @JsonPropertyDescription("The resource id of the nodes' subnet. Fixed.")
        @Nullable String subnetId,
    @Size(max = 1024) @JsonPropertyDescription("The resource id of the pods' subnet. Fixed.")
        @Nullable String podSubnetId,
    @JsonPropertyDescription("Spot machines cost less and can be evicted. Fixed.")
        @Nullable Priority priority,
    @JsonPropertyDescription("What happens to an evicted Spot machine. Fixed.")
        @Nullable EvictionPolicy evictionPolicy,
    @JsonPropertyDescription(
            "The most to pay for a Spot machine, in US dollars an hour; -1 for the regular price. Fixed.")
        @Nullable Double spotMaxPrice,
    @JsonPropertyDescription("The kubelet's settings. Fixed.") @Nullable AksKubelet kubelet,
    @JsonPropertyDescription("Encrypts temporary disks and disk caches on the host. Fixed.")
        @Nullable Boolean hostEncryption,
    @JsonPropertyDescription("Uses a FIPS node image. Fixed.") @Nullable Boolean fips,
    @JsonPropertyDescription("Gives each node a public IP address. Fixed.")
        @Nullable Boolean nodePublicIp,
    @Min(1)
        @Max(1440)
        @JsonPropertyDescription(
            "How long an upgrade waits for a node's pods to be evicted before it fails.")
        @Nullable Integer drainTimeoutMinutes,
    @Min(0)
        @Max(30)
        @JsonPropertyDescription("How long an upgrade waits after it has drained a node.")
        @Nullable Integer nodeSoakMinutes,
    @JsonPropertyDescription(
            "Latest replaces the nodes whenever AKS has a newer node image, as a change that a rollout gates. Unset, the operator leaves the image alone.")
        @Nullable NodeImage nodeImage) {

  public static final AksPoolOptions NONE =
      new AksPoolOptions(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null,
          null, null);

  /** What a pool is for. */
  public enum Mode {
    @JsonProperty("System")
    SYSTEM,
    @JsonProperty("User")
    USER
  }

  /** The nodes' operating system. */
  public enum OsType {
    @JsonProperty("Linux")
    LINUX,
    @JsonProperty("Windows")
    WINDOWS
  }

  /** Where the OS disk lives. */
  public enum OsDiskType {
    @JsonProperty("Managed")
    MANAGED,
    @JsonProperty("Ephemeral")
    EPHEMERAL
  }

  /** How the machines are bought. */
  public enum Priority {
    @JsonProperty("Regular")
    REGULAR,
    @JsonProperty("Spot")
    SPOT
  }

  /** What happens to an evicted machine. */
  public enum EvictionPolicy {
    @JsonProperty("Delete")
    DELETE,
    @JsonProperty("Deallocate")
    DEALLOCATE
  }

  /** AKS upgrades a pool to no other image than the latest. */
  public enum NodeImage {
    @JsonProperty("Latest")
    LATEST
  }
}
