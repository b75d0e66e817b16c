package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import org.jspecify.annotations.Nullable;

/** Fluent Bit's settings. */
public record FluentBitSpec(
    @JsonPropertyDescription("The log group. By default a new one, named after the cluster.")
        @Nullable LogGroupSpec logGroup,
    @JsonPropertyDescription("The start of each log stream's name.")
        @Default("fluentbit")
        @Pattern("^[!-)+-9;-~]{1,200}$")
        String streamPrefix,
    @JsonPropertyDescription("The built-in input, which follows the containers' log files.")
        @Nullable Input input,
    @JsonPropertyDescription("More lines for the built-in [INPUT] section.")
        @Nullable String extraInputs,
    @JsonPropertyDescription("More lines for the built-in [FILTER] section.")
        @Nullable String extraFilters,
    @JsonPropertyDescription("Whole [INPUT] sections.") @Nullable String additionalInputs,
    @JsonPropertyDescription("Whole [FILTER] sections.") @Nullable String additionalFilters,
    @JsonPropertyDescription("Whole [OUTPUT] sections.") @Nullable String additionalOutputs,
    @JsonPropertyDescription("Whole [PARSER] sections.") @Nullable String parsers) {
  /** The tail input. What is left out is the chart's. */
  public record Input(
      @JsonPropertyDescription("False leaves the built-in input out.") @Nullable Boolean enabled,
      @JsonPropertyDescription(
              "The records' tag, kube.* by default. The Kubernetes filter follows it.")
          @Pattern(Api.ONE_LINE)
          @Nullable String tag,
      @JsonPropertyDescription("The files to follow.") @Pattern(Api.ONE_LINE) @Nullable String path,
      @JsonPropertyDescription("The file in which offsets are kept.") @Pattern(Api.ONE_LINE)
          @Nullable String db,
      @JsonPropertyDescription(
              "A parser in place of the default, which reads both the Docker and the CRI format.")
          @Pattern(Api.ONE_LINE)
          @Nullable String parser,
      @JsonPropertyDescription(
              "Joins the lines that Docker has split, in place of the default multiline parser.")
          @Nullable Boolean dockerMode,
      @JsonPropertyDescription("The most to hold in memory, such as 5MB.") @Pattern(Api.ONE_LINE)
          @Nullable String memBufLimit,
      @JsonPropertyDescription("Skips a line that is too long, rather than the rest of its file.")
          @Nullable Boolean skipLongLines,
      @JsonPropertyDescription("Seconds between looks for new files.") @Min(1)
          @Nullable Integer refreshInterval) {}
}
