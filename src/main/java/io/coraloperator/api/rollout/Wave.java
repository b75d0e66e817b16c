package io.coraloperator.api.rollout;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The clusters that take a change together. */
@ValidationRule(
    value = "self.soak.matches('" + Wave.DURATION + "') && self.soak != ''",
    message = "soak must be a duration such as 0s, 30m or 48h")
@ValidationRule(
    value =
        "!has(self.maxConcurrent) || (type(self.maxConcurrent) == string && self.maxConcurrent.endsWith('%') ? [int(self.maxConcurrent.replace('%', ''))].all(n, n >= 1 && n <= 100) : int(self.maxConcurrent) >= 1 && int(self.maxConcurrent) < 100000)",
    message = "maxConcurrent must be a number of clusters from 1, or a percentage such as 10%")
@ValidationRule(
    value =
        "!has(self.maxFailures) || (type(self.maxFailures) == string && self.maxFailures.endsWith('%') ? [int(self.maxFailures.replace('%', ''))].all(n, n >= 0 && n <= 100) : int(self.maxFailures) >= 0 && int(self.maxFailures) < 100000)",
    message = "maxFailures must be a number of clusters, or a percentage such as 5%")
public record Wave(
    @Required @Pattern(Api.LABEL) @Size(max = 63) @JsonPropertyDescription("The wave's name.")
        String name,
    @JsonPropertyDescription(
            "Selects CoralClusters by their labels. Unset, all that no earlier wave has.")
        @Nullable Selector selector,
    @Default("0s")
        @Size(max = 20)
        @JsonPropertyDescription(
            "How long each member must be healthy on a change before later waves take it.")
        String soak,
    @JsonPropertyDescription(
            "How many clusters may be changing at once: a number, or a percentage that rounds up. Unset, all.")
        @Nullable IntOrString maxConcurrent,
    @JsonPropertyDescription(
            "How many clusters may fail before the rollout halts: a number, or a percentage that rounds up. Unset, none.")
        @Nullable IntOrString maxFailures,
    @Default("Automatic")
        @JsonPropertyDescription(
            "Manual holds each change until the annotation coral-operator.io/approve names it.")
        Approval approval,
    @JsonPropertyDescription("When changes may start. Unset, at any time.")
        @Nullable Window window) {
  static final String DURATION = "^([0-9]{1,4}h)?([0-9]{1,5}m)?([0-9]{1,6}s)?$";

  /** No declared wave can have its name. */
  public static final Wave REST =
      new Wave("_rest", null, "0s", null, null, Approval.AUTOMATIC, null);

  /** Whether a person has to let each change in. */
  public enum Approval {
    @JsonProperty("Automatic")
    AUTOMATIC,
    @JsonProperty("Manual")
    MANUAL
  }

  /** A time that comes again. */
  @ValidationRule(
      value = "self.schedule.matches(r'^\\s*([-0-9A-Za-z*,/]+\\s+){4}[-0-9A-Za-z*,/]+\\s*$')",
      message = "schedule must be a cron expression of five fields, such as 0 2 * * MON-THU")
  @ValidationRule(
      value =
          "self.duration.matches('"
              + DURATION
              + "') && self.duration != '' && duration(self.duration) >= duration('1m')",
      message = "duration must be at least 1m, such as 30m or 4h")
  public record Window(
      @Required
          @Size(max = 200)
          @JsonPropertyDescription("When the window opens, as a cron expression of five fields.")
          String schedule,
      @Required @Size(max = 20) @JsonPropertyDescription("How long it stays open.") String duration,
      @Default("UTC")
          @Size(max = 64)
          @JsonPropertyDescription("The schedule's time zone, such as Europe/Berlin.")
          String timeZone) {}

  public boolean matches(Map<String, String> labels) {
    return selector == null || selector.matches(labels);
  }

  public Duration soakTime() {
    return Duration.parse("PT" + soak);
  }

  public int mostAtOnce(int clusters) {
    return maxConcurrent == null ? Integer.MAX_VALUE : share(maxConcurrent, clusters);
  }

  public int mostFailures(int clusters) {
    return maxFailures == null ? 0 : share(maxFailures, clusters);
  }

  private static int share(IntOrString limit, int clusters) {
    String text = limit.getValue().toString();
    int number = Integer.parseInt(text.replace("%", ""));
    return text.endsWith("%") ? Math.ceilDiv(number * clusters, 100) : number;
  }
}
