package io.coraloperator.api.nodepool;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.NameRef;
import io.coraloperator.api.cluster.ClusterId;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a CoralNodePool declares. */
@ValidationRule(value = Lifecycle.INTERVAL_RULE, message = Lifecycle.INTERVAL_MESSAGE)
@ValidationRule(
    value = "self.name == oldSelf.name",
    message =
        "name cannot change, since a pool is never replaced; make another CoralNodePool for another pool")
@ValidationRule(
    value = "self.name.matches('^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$')",
    message = "name must be at most 63 letters, digits, - and _, starting with a letter or digit")
@ValidationRule(
    value =
        "!has(self.aks) || self.name.matches(has(self.aks.osType) && self.aks.osType == 'Windows' ? '^[a-z][a-z0-9]{0,5}$' : '"
            + NodePoolSpec.AKS_NAME
            + "')",
    message = NodePoolSpec.AKS_NAME_MESSAGE)
@ValidationRule(
    value =
        "has(self.size) || (has(self.autoscaling) && has(self.autoscaling.minimum) && has(self.autoscaling.maximum))",
    message = "set size, or both autoscaling.minimum and autoscaling.maximum")
@ValidationRule(
    value =
        "!has(self.autoscaling) || (has(self.autoscaling.minimum) ? self.autoscaling.minimum : has(self.size) ? self.size : 0) <= (has(self.autoscaling.maximum) ? self.autoscaling.maximum : has(self.size) ? self.size : 10000)",
    message = "autoscaling.minimum cannot be above autoscaling.maximum; each defaults to size")
@ValidationRule(
    value =
        "!has(self.aks) || !has(self.aks.mode) || self.aks.mode != 'System' || (has(self.autoscaling) && has(self.autoscaling.minimum) ? self.autoscaling.minimum : has(self.size) ? self.size : 1) >= 1",
    message = "a System pool needs at least one node")
@ValidationRule(
    value =
        "!has(self.taints) || self.taints.all(a, self.taints.exists_one(b, a.key == b.key && a.effect == b.effect))",
    message = "two taints have the same key and effect; keep one")
@ValidationRule(
    value =
        "!has(self.kubernetesVersion) || self.kubernetesVersion.matches(has(self.eks) ? '^v?[0-9]{1,3}[.][0-9]{1,3}$' : '^v?[0-9]{1,3}[.][0-9]{1,3}([.][0-9]{1,3})?$')",
    message = "kubernetesVersion must be a version such as 1.34 or, except on EKS, 1.34.3")
@ValidationRule(
    value = "!has(self.maxSurge) || string(self.maxSurge).matches('^([1-9][0-9]?|100)%?$')",
    message = "maxSurge must be from 1 to 100 nodes, or a percentage such as 33%")
@ValidationRule(
    value = "[has(self.aks), has(self.eks), has(self.oke)].filter(set, set).size() <= 1",
    message = "set only the block of the cluster's own cloud")
@ValidationRule(
    value = "!has(self.eks) || !has(self.zones)",
    message = NodePoolSpec.EKS_ZONES_MESSAGE)
@ValidationRule(
    value = "!has(self.eks) || !has(self.eks.instanceTypes) || !has(self.machineType)",
    message = "set machineType or eks.instanceTypes, not both")
@ValidationRule(
    value = "!has(self.eks) || !has(self.eks.launchTemplate) || !has(self.diskSizeGiB)",
    message = "with eks.launchTemplate, set the disk in the template and leave diskSizeGiB out")
@ValidationRule(
    value =
        "!has(self.oke) || !has(self.oke.autoscaler) || self.oke.autoscaler == 'managed' || !has(self.autoscaling)",
    message =
        "a pool with autoscaling is scaled by the autoscaler, so it cannot also host the autoscaler or be disabled; set oke.autoscaler to managed, or remove autoscaling")
@ValidationRule(
    value =
        "!has(self.maxSurge) || !has(self.aks) || !has(self.aks.priority) || self.aks.priority != 'Spot'",
    message = "AKS takes no maxSurge on a Spot pool; remove it")
@ValidationRule(
    value =
        "!has(self.oke) || !has(self.oke.instancePoolId) || !(has(self.labels) || has(self.taints) || has(self.zones) || has(self.machineType) || has(self.diskSizeGiB) || has(self.kubernetesVersion) || has(self.maxSurge))",
    message =
        "an instance pool's nodes come from its instance configuration; declare only its sizes, tags and autoscaler role")
public record NodePoolSpec(
    NameRef clusterRef,
    @Required
        @Size(max = 255)
        @JsonPropertyDescription("The pool's name in its cloud. It cannot change.")
        String name,
    @Min(0)
        @Max(10000)
        @JsonPropertyDescription(
            "The number of nodes. For an autoscaled pool it is only the starting size, and defaults to the minimum.")
        @Nullable Integer size,
    @JsonPropertyDescription("Leaves the size to the autoscaler, within these bounds.")
        @Nullable Autoscaling autoscaling,
    @Default("false")
        @JsonPropertyDescription(
            "Writes a fixed size only when it changes here, as happens anyway on a cluster with Coral.")
        boolean ignoreSizeDrift,
    @JsonPropertyDescription(
            "The nodes' labels. Any others on the pool are removed, except the cloud's own.")
        @Nullable Map<String, String> labels,
    @Size(max = 50)
        @JsonPropertyDescription(
            "The nodes' taints. Any others on the pool are removed, except the cloud's own.")
        @Nullable List<NodeTaint> taints,
    @Size(max = 30)
        @JsonPropertyDescription(
            "Cloud tags for the pool, over the account's. One that is dropped here is removed; others' tags stay.")
        @Nullable Map<String, String> tags,
    @Size(max = 20)
        @JsonPropertyDescription(
            "The zones to spread the nodes over, such as \"1\" on AKS or the availability domain Uocm:PHX-AD-1 on OKE. Fixed.")
        @Nullable List<String> zones,
    @Size(min = 1, max = 128)
        @JsonPropertyDescription("The VM size, instance type or shape. Fixed.")
        @Nullable String machineType,
    @Min(1) @JsonPropertyDescription("The size of each node's OS disk. Fixed.")
        @Nullable Integer diskSizeGiB,
    @Size(max = 16)
        @JsonPropertyDescription(
            "The version to upgrade the nodes to. A pool is never downgraded. Unset, a new pool gets the cluster's version and is not upgraded.")
        @Nullable String kubernetesVersion,
    @JsonPropertyDescription(
            "How many nodes an upgrade replaces at a time: a number, or a percentage such as 33%. On EKS it is the group's maxUnavailable, and at most its maximum size. Unset, the pool keeps what it has.")
        @Nullable IntOrString maxSurge,
    @JsonPropertyDescription("The rest of an AKS agent pool.") @Nullable AksPoolOptions aks,
    @JsonPropertyDescription("The rest of an EKS managed node group.") @Nullable EksPoolOptions eks,
    @JsonPropertyDescription("The rest of an OKE node pool.") @Nullable OkePoolOptions oke,
    @JsonPropertyDescription(
            "Allows taking over a pool that exists already, once its labels and taints are declared here. It then follows deletionPolicy like any other.")
        boolean adopt,
    Mode mode,
    boolean suspend,
    @JsonPropertyDescription(
            "Delete deletes the pool and all its nodes when this resource goes, whether the operator made the pool or adopted it. Orphan leaves it.")
        @Default("Orphan")
        DeletionPolicy deletionPolicy,
    String interval)
    implements ClusterPart.Spec {

  // Without a cloud's block the API server cannot tell the cloud, so the operator checks these too.
  public static final String AKS_NAME = "^[a-z][a-z0-9]{0,11}$";
  public static final String AKS_NAME_MESSAGE =
      "an AKS pool's name must be lowercase letters and digits, starting with a letter: at most 12 for Linux and 6 for Windows";
  public static final String EKS_ZONES_MESSAGE =
      "on EKS the subnets decide the zones, so set eks.subnets and leave zones out";

  /** The bounds of an autoscaled pool. */
  public record Autoscaling(
      @Min(0)
          @Max(10000)
          @JsonPropertyDescription(
              "The fewest nodes; by default, size. Coral may lower it, and a change here overrides that.")
          @Nullable Integer minimum,
      @Min(1) @Max(10000) @JsonPropertyDescription("The most nodes; by default, size.")
          @Nullable Integer maximum) {}

  /** The least and the most nodes that a pool may have. */
  public record Bounds(int minimum, int maximum) {
    public int clamp(int size) {
      return Math.clamp(size, minimum, maximum);
    }

    @Override
    public String toString() {
      return minimum + "-" + maximum;
    }
  }

  /** Empty for a pool of fixed size. */
  public Optional<Bounds> bounds() {
    boolean managed = oke != null && oke.autoscaler() == OkePoolOptions.AutoscalerRole.MANAGED;
    return Optional.ofNullable(autoscaling)
        .or(() -> Optional.of(new Autoscaling(null, null)).filter(_ -> managed))
        .map(
            set ->
                new Bounds(
                    requireNonNullElse(set.minimum(), size),
                    requireNonNullElse(set.maximum(), size)));
  }

  /** The size of a fixed pool, or the size at which an autoscaled one starts. */
  public int startingSize() {
    int asked = requireNonNullElse(size, 0);
    return bounds().map(bounds -> bounds.clamp(asked)).orElse(asked);
  }

  /** The Kubernetes version, with no "v" in front. */
  public Optional<String> version() {
    return Optional.ofNullable(kubernetesVersion).map(text -> text.replaceFirst("^v", ""));
  }

  /** The cloud whose block is set, as {@link ClusterId#service} names it. */
  public Optional<String> service() {
    return Optional.ofNullable(
        aks != null ? "AKS" : eks != null ? "EKS" : oke != null ? "OKE" : null);
  }
}
