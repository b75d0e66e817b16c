package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What every service's pods can be given. */
public record PodOptions(
    @JsonPropertyDescription("The container image.") @Nullable Image image,
    @JsonPropertyDescription("The container's requests and limits.") @Nullable Resources resources,
    @JsonPropertyDescription("Taints that the pods tolerate.")
        @Nullable List<Toleration> tolerations,
    @JsonPropertyDescription("Requirements on a node's labels, all of which must hold.")
        @Nullable List<NodeRequirement> nodeAffinity,
    @JsonPropertyDescription("The pods' priority class.") @Pattern(Api.NAME)
        @Nullable String priorityClassName,
    @JsonPropertyDescription("More labels for the pods.") @Nullable Map<String, String> labels,
    @JsonPropertyDescription("More annotations for the pods.")
        @Nullable Map<String, String> annotations) {
  /** A container image. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Image(
      @JsonPropertyDescription("The image's name, with its registry.") @Nullable String repository,
      @JsonPropertyDescription(
              "Its tag. The autoscaler's follows the cluster's Kubernetes minor by default.")
          @Nullable String tag) {}

  /** As in a pod. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Resources(
      @JsonPropertyDescription("What the container is guaranteed, such as cpu: 100m.")
          @Nullable Map<String, Quantity> requests,
      @JsonPropertyDescription("The most that it may use.")
          @Nullable Map<String, Quantity> limits) {}

  /** As in a pod. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Toleration(
      @JsonPropertyDescription("The taint's key; left out, any.") @Nullable String key,
      @JsonPropertyDescription("Equal or Exists.") @Pattern("^(Equal|Exists)$")
          @Nullable String operator,
      @JsonPropertyDescription("The taint's value, for Equal.") @Nullable String value,
      @JsonPropertyDescription("NoSchedule, PreferNoSchedule or NoExecute; left out, any.")
          @Pattern("^(NoSchedule|PreferNoSchedule|NoExecute)$")
          @Nullable String effect,
      @JsonPropertyDescription("How long a NoExecute taint is tolerated.")
          @Nullable Long tolerationSeconds) {}

  /** One match expression of a pod's node affinity. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record NodeRequirement(
      @JsonPropertyDescription("The node label.") @Required String key,
      @JsonPropertyDescription("In, NotIn, Exists, DoesNotExist, Gt or Lt.")
          @Required
          @Pattern("^(In|NotIn|Exists|DoesNotExist|Gt|Lt)$")
          String operator,
      @JsonPropertyDescription("The values to compare with.") @Nullable List<String> values) {}
}
