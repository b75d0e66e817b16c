package io.coraloperator.api.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Progress;
import io.coraloperator.api.StatusCondition;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far the operator has come with a CoralPlan. It is Ready once every resource has its answer.
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record PlanStatus(
    @Nullable Long observedGeneration,
    @Nullable List<StatusCondition> conditions,
    @Nullable String lastHandledReconcileAt,
    @Required @JsonPropertyDescription("When the operator deletes it.") String expiresAt,
    @JsonPropertyDescription("How many resources there are to plan.") int resources,
    @JsonPropertyDescription(
            "The plans so far, in batches. Each shard adds those of its own clusters.")
        @Nullable List<Answer> answers)
    implements Progress {
  /** The plans of some resources. */
  public record Answer(
      @Required @JsonPropertyDescription("How many there are.") int count,
      @Required @JsonPropertyDescription("Their kinds and names, as JSON in gzip and base64.")
          String resources,
      @Required @JsonPropertyDescription("Their plans, likewise.") String plans) {
    public static Answer of(List<ResourcePlan> plans) {
      return new Answer(
          plans.size(),
          Packed.pack(plans.stream().map(ResourcePlan::resource).toList()),
          Packed.pack(plans));
    }

    public List<String> unpackResources() {
      return Packed.unpack(resources, String.class, PlanSpec.MOST_MEBIBYTES, Integer.MAX_VALUE);
    }

    public List<ResourcePlan> unpackPlans() {
      return Packed.unpack(plans, ResourcePlan.class, 1024, Integer.MAX_VALUE);
    }
  }
}
