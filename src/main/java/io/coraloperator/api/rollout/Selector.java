package io.coraloperator.api.rollout;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Kubernetes label selector. */
public record Selector(
    @Size(max = 50) @JsonPropertyDescription("Labels that a cluster must all have.")
        @Nullable Map<String, String> matchLabels,
    @Size(max = 20) @JsonPropertyDescription("Conditions that its labels must all meet.")
        @Nullable List<Requirement> matchExpressions) {

  /** One condition on one label. */
  @ValidationRule(
      value =
          "(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)",
      message = "In and NotIn need values, and Exists and DoesNotExist take none")
  public record Requirement(
      @Required @Size(max = 317) @JsonPropertyDescription("The label's key.") String key,
      @Required @JsonPropertyDescription("In, NotIn, Exists or DoesNotExist.") Operator operator,
      @Size(max = 5000) @JsonPropertyDescription("For In and NotIn, the label's values.")
          @Nullable List<String> values) {
    boolean matches(Map<String, String> labels) {
      boolean listed =
          values != null && labels.containsKey(key) && values.contains(labels.get(key));
      return switch (operator) {
        case IN -> listed;
        case NOT_IN -> !listed;
        case EXISTS -> labels.containsKey(key);
        case DOES_NOT_EXIST -> !labels.containsKey(key);
      };
    }
  }

  /** How a label is tested. */
  public enum Operator {
    @JsonProperty("In")
    IN,
    @JsonProperty("NotIn")
    NOT_IN,
    @JsonProperty("Exists")
    EXISTS,
    @JsonProperty("DoesNotExist")
    DOES_NOT_EXIST
  }

  boolean matches(Map<String, String> labels) {
    return (matchLabels == null || labels.entrySet().containsAll(matchLabels.entrySet()))
        && (matchExpressions == null
            || matchExpressions.stream().allMatch(requirement -> requirement.matches(labels)));
  }
}
