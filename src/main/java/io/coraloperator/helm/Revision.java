package io.coraloperator.helm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** One revision in Helm's record of a release. */
public final class Revision {
  /** The part of Helm's JSON that is read; the chart's files, which are most of it, are skipped. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Stored(
      int version,
      Info info,
      StoredChart chart,
      @Nullable ObjectNode config,
      @Nullable String manifest,
      @Nullable List<Hook> hooks) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Hook(String kind, String name, @JsonProperty("last_run") @Nullable HookRun lastRun) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record HookRun(@Nullable String phase) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Info(String status, @Nullable String description, @Nullable String deleted) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record StoredChart(Metadata metadata) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Metadata(String name, String version) {}

  final ReleaseName release;
  final Optional<ReleaseLabels> labels;
  final Map<Mark, String> marks;

  /** When helm began its last operation on this revision. */
  final Instant begunAt;

  /** Whether the operator has begun to roll this revision back. */
  final boolean beingUndone;

  private final Stored stored;
  private final Lazy<List<ObjectNode>> objects;

  Revision(ReleaseName release, Secret record, Stored stored) {
    this.release = release;
    this.labels = ReleaseLabels.on(record);
    this.marks = Mark.in(record.getMetadata().getLabels());
    this.begunAt =
        Instant.parse(
            Optional.ofNullable(stored.info().deleted())
                .filter(_ -> stored.info().status().equals("uninstalling"))
                .orElse(record.getMetadata().getCreationTimestamp()));
    this.beingUndone =
        Integer.toString(stored.version())
            .equals(record.getMetadata().getLabels().get(ReleaseLabels.UNDOING));
    this.stored = stored;
    this.objects =
        new Lazy<>(
            () ->
                Yaml.documents(
                        requireNonNullElse(stored.manifest(), ""),
                        "The manifest of " + release,
                        Reason.HELM_FAILED)
                    .stream()
                    // Helm applies a List's items, and no object of that kind exists.
                    .flatMap(
                        document ->
                            document.path("kind").asText().equals("List")
                                ? document.path("items").valueStream()
                                : Stream.of(document))
                    .filter(object -> object.at("/metadata/name").isTextual())
                    .map(ObjectNode.class::cast)
                    .toList());
  }

  public int number() {
    return stored.version();
  }

  public String chartName() {
    return stored.chart().metadata().name();
  }

  public String chartVersion() {
    return stored.chart().metadata().version();
  }

  /** The values that were given to helm. */
  public Values values() {
    return Values.recorded(
        requireNonNullElse(stored.config(), Yaml.JSON.createObjectNode()), description());
  }

  /** What the chart rendered. */
  public List<ObjectNode> objects() {
    return objects.get();
  }

  /** Whether the operator installed this release, rather than took it over. */
  public boolean createdByOperator() {
    return labels.filter(ReleaseLabels::created).isPresent();
  }

  public boolean deployed() {
    return status().equals("deployed");
  }

  /** Whether a helm is, or was until it died, at work on this revision. */
  boolean inProgress() {
    return status().startsWith("pending") || status().equals("uninstalling");
  }

  String status() {
    return stored.info().status();
  }

  String description() {
    return requireNonNullElse(stored.info().description(), "");
  }

  /** Present if the operator made this very revision. */
  Optional<ReleaseLabels> ownLabels() {
    return labels.filter(found -> found.revision() == number());
  }

  /** The hook that helm has started and not seen end, as in "Job migrate". */
  Optional<String> runningHook() {
    return requireNonNullElse(stored.hooks(), List.<Hook>of()).stream()
        .filter(hook -> hook.lastRun() != null && "Running".equals(hook.lastRun().phase()))
        .map(hook -> hook.kind() + " " + hook.name())
        .findFirst();
  }

  boolean isRollback() {
    return description().startsWith("Rollback ");
  }

  boolean has(Chart chart) {
    return (chartName().equals(chart.name())
            && Strings.CS
                .removeStart(chartVersion(), "v")
                .equals(Strings.CS.removeStart(chart.version(), "v")))
        || ownLabels().filter(own -> own.chart().equals(ReleaseLabels.chartOf(chart))).isPresent();
  }

  boolean has(Chart chart, Values values) {
    return has(chart) && values.changesFrom(values()).isEmpty();
  }
}
