package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** A CloudWatch log group. It is never deleted. */
@ValidationRule(
    value =
        "!has(self.retentionDays) || self.retentionDays in [0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]",
    message =
        "retentionDays must be one of 0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653")
@ValidationRule(
    value =
        "!self.existing || !(has(self.retentionDays) || has(self.kmsKeyArn) || has(self.subscription))",
    message =
        "an existing group is used as it is; set its retention, key and subscription where it is kept")
public record LogGroupSpec(
    @JsonPropertyDescription("The group's name. By default, the cluster's.")
        @Pattern("^[-A-Za-z0-9._/#]{1,512}$")
        @Nullable String name,
    @JsonPropertyDescription("Uses a group that is kept elsewhere, and never writes to it.")
        @Default("false")
        boolean existing,
    @JsonPropertyDescription(
            "How long events are kept; 0 is for ever. Unset, the group keeps its setting.")
        @Nullable Integer retentionDays,
    @JsonPropertyDescription(
            "The KMS key that encrypts new events. Unset, the group keeps its setting.")
        @Pattern("^arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/[-A-Za-z0-9]+$")
        @Nullable String kmsKeyArn,
    @JsonPropertyDescription("Streams matching events to a Lambda function or a Logs destination.")
        @Nullable Subscription subscription) {
  public static final LogGroupSpec DEFAULT = new LogGroupSpec(null, false, null, null, null);

  /** A subscription filter. */
  public record Subscription(
      @JsonPropertyDescription("Where events go. It must allow CloudWatch Logs to call it.")
          @Required
          @Pattern("^arn:[!-~]+$")
          String destinationArn,
      @JsonPropertyDescription("Which events go there. By default, all.")
          @Nullable String filterPattern) {}
}
