package io.coraloperator.api.nodepool;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What only an OKE node pool has. */
@ValidationRule(
    value = "!has(self.maxPods) || has(self.podSubnetIds)",
    message = "maxPods needs podSubnetIds")
@ValidationRule(
    value = "!has(self.podNsgIds) || has(self.podSubnetIds)",
    message = "podNsgIds needs podSubnetIds")
@ValidationRule(
    value =
        "!has(self.instancePoolId) || !(has(self.imageId) || has(self.subnetId) || has(self.podSubnetIds) || has(self.nsgIds) || has(self.ocpus) || has(self.memoryGiB))",
    message = "beside instancePoolId, set only autoscaler and tagNamespace")
@ValidationRule(
    value =
        "has(self.instancePoolId) == has(oldSelf.instancePoolId) && (!has(self.instancePoolId) || self.instancePoolId == oldSelf.instancePoolId)",
    message = "instancePoolId cannot change; make another CoralNodePool for another pool")
public record OkePoolOptions(
    @Size(max = 255)
        @Pattern("^ocid1[.]image[.][a-z0-9.-]+$")
        @JsonPropertyDescription(
            "The OCID of the nodes' image, which a new pool needs. Changing it is an upgrade.")
        @Nullable String imageId,
    @Size(max = 255)
        @Pattern("^ocid1[.]subnet[.][a-z0-9.-]+$")
        @JsonPropertyDescription("The OCID of the nodes' subnet, which a new pool needs. Fixed.")
        @Nullable String subnetId,
    @Size(min = 1, max = 16)
        @JsonPropertyDescription(
            "The OCIDs of the pods' subnets, on a cluster with VCN-native pod networking. Fixed.")
        @Nullable List<String> podSubnetIds,
    @Min(1)
        @JsonPropertyDescription("The most pods on a node, with VCN-native pod networking. Fixed.")
        @Nullable Integer maxPods,
    @Size(max = 5)
        @JsonPropertyDescription(
            "The OCIDs of the nodes' network security groups. Unset, the pool keeps what it has.")
        @Nullable List<String> nsgIds,
    @Size(max = 5)
        @JsonPropertyDescription(
            "The OCIDs of the pods' network security groups, with VCN-native pod networking. A new pool with nsgIds needs it, if only as []. Unset, the pool keeps what it has.")
        @Nullable List<String> podNsgIds,
    @Min(1) @JsonPropertyDescription("The OCPUs of each node, which a flexible shape needs. Fixed.")
        @Nullable Integer ocpus,
    @Min(1) @JsonPropertyDescription("The memory of each node of a flexible shape. Fixed.")
        @Nullable Integer memoryGiB,
    @JsonPropertyDescription(
            "The pool's role for the cluster autoscaler: allowed hosts it, managed is scaled by it, disabled is neither. It defaults to managed with spec.autoscaling, and to disabled without.")
        @Nullable AutoscalerRole autoscaler,
    @Default(DEFAULT_TAG_NAMESPACE)
        @Pattern(TAG_NAMESPACE)
        @JsonPropertyDescription(
            "The tag namespace whose key cluster_autoscaler carries the role on each node. Both must exist, unless the role is disabled.")
        String tagNamespace,
    @Size(max = 255)
        @Pattern("^ocid1[.]instancepool[.][a-z0-9.-]+$")
        @JsonPropertyDescription(
            "The OCID of an existing instance pool of self-managed nodes, in place of a node pool. spec.name is its display name. It is adopted, and never created.")
        @Nullable String instancePoolId) {
  public static final String DEFAULT_TAG_NAMESPACE = "oke";

  /** It goes into a dynamic group's rule, so it may hold nothing that has a meaning there. */
  public static final String TAG_NAMESPACE = "^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$";

  public static final OkePoolOptions NONE =
      new OkePoolOptions(
          null, null, null, null, null, null, null, null, null, DEFAULT_TAG_NAMESPACE, null);

  /** What a pool is to the cluster autoscaler. */
  public enum AutoscalerRole {
    @JsonProperty("allowed")
    ALLOWED,
    @JsonProperty("managed")
    MANAGED,
    @JsonProperty("disabled")
    DISABLED;

    /** The node label that carries it. */
    public static final String LABEL = "oke.oraclecloud.com/cluster_autoscaler";

    /** The key of the defined tag that carries it. */
    public static final String TAG = "cluster_autoscaler";

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
