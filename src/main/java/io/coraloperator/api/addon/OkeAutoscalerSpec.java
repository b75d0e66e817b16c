package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.nodepool.OkePoolOptions;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What only the autoscaler of an OKE cluster has. */
@ValidationRule(
    value =
        "!has(self.instancePools) || self.instancePools.all(pool, pool.minimum <= pool.maximum)",
    message = "an instance pool's minimum cannot be above its maximum")
@ValidationRule(
    value =
        "!has(self.instancePools) || self.instancePools.all(a, self.instancePools.exists_one(b, a.id == b.id))",
    message = "an instance pool is listed twice; keep one")
public record OkeAutoscalerSpec(
    @Default("InstancePrincipal")
        @JsonPropertyDescription(
            "Who gets the autoscaler's rights: InstancePrincipal, the hosting nodes, or WorkloadIdentity, its service account alone, which needs an enhanced cluster.")
        Identity identity,
    @Default(OkePoolOptions.DEFAULT_TAG_NAMESPACE)
        @Pattern(OkePoolOptions.TAG_NAMESPACE)
        @JsonPropertyDescription(
            "The tag namespace of the hosting pools, by which the dynamic group knows their nodes.")
        String tagNamespace,
    @Size(max = 100)
        @JsonPropertyDescription(
            "Existing instance pools in the cluster's compartment, to scale instead of the managed CoralNodePools.")
        @Nullable List<InstancePool> instancePools) {

  public static final OkeAutoscalerSpec DEFAULTS =
      new OkeAutoscalerSpec(
          Identity.INSTANCE_PRINCIPAL, OkePoolOptions.DEFAULT_TAG_NAMESPACE, null);

  /** How the autoscaler signs in to OCI. */
  public enum Identity {
    @JsonProperty("InstancePrincipal")
    INSTANCE_PRINCIPAL,
    @JsonProperty("WorkloadIdentity")
    WORKLOAD_IDENTITY
  }

  /** An instance pool, and its bounds. */
  public record InstancePool(
      @Required
          @Size(max = 255)
          @Pattern("^ocid1[.]instancepool[.][a-z0-9.-]+$")
          @JsonPropertyDescription("The instance pool's OCID.")
          String id,
      @Required @Min(0) @Max(10000) @JsonPropertyDescription("The fewest instances.") int minimum,
      @Required @Min(1) @Max(10000) @JsonPropertyDescription("The most instances.") int maximum) {}
}
