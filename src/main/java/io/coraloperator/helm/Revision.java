package io.coraloperator.helm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.helm.values.Values;
import io.coraloperator.kube.diff.DryRun;
import io.coraloperator.plan.Lazy;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
      @Nullable List<Hook> hooks,
      @JsonProperty("apply_method") @Nullable String applyMethod) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Hook(
      String kind,
      String name,
      @Nullable String manifest,
      @JsonProperty("last_run") @Nullable HookRun lastRun) {
    @Override
    public String toString() {
      return kind + " " + name;
    }
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  record HookRun(@Nullable String phase) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Info(String status, @Nullable String description, @Nullable String deleted) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record StoredChart(Metadata metadata) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Metadata(String name, String version) {}

  public final ReleaseName release;
  final Optional<ReleaseLabels> labels;
  final Map<Mark, String> marks;

  /** See {@link ReleaseLabels#UNDOING}. */
  final boolean beingUndone;

  private final Instant begunAt;
  private final Stored stored;
  private final Lazy<List<ObjectNode>> objects;

  Revision(
      ReleaseName release,
      Secret record,
      Stored stored,
      Function<String, List<ObjectNode>> manifestReader) {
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
        new Lazy<>(() -> manifestReader.apply(requireNonNullElse(stored.manifest(), "")));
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

  /** When helm began its last operation on this revision. */
  public Instant begunAt() {
    return begunAt;
  }

  /** The values that were given to helm. */
  public Values values() {
    return Values.recorded(
        requireNonNullElse(stored.config(), Yaml.JSON.createObjectNode()), description());
  }

  /** Whether its values came from the operator, which has then listed the secret ones. */
  public boolean namesSecrets() {
    return Values.namesSecrets(description());
  }

  /** Whether it lists as secret all that these values do. */
  public boolean hidesAllOf(Values declared) {
    Values own = values();
    return declared.paths().stream().filter(declared::isSecret).allMatch(own::isSecret);
  }

  /** What the chart rendered. */
  public List<ObjectNode> objects() {
    return objects.get();
  }

  public Optional<String> mark(Mark mark) {
    return Optional.ofNullable(marks.get(mark));
  }

  /** Whether the operator installed this release, rather than took it over. */
  public boolean createdByOperator() {
    return labels.filter(ReleaseLabels::created).isPresent();
  }

  /** Whether the operator made this very revision. */
  public boolean madeByOperator() {
    return ownLabels().isPresent();
  }

  public boolean deployed() {
    return status().equals("deployed");
  }

  public boolean failed() {
    return status().equals("failed");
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

  /** Helm's words for why it failed. They stay when a later revision supersedes it. */
  Optional<String> failure() {
    return Optional.of(description()).filter(text -> failed() || text.contains(" failed: "));
  }

  Helm.Apply applied() {
    return "ssa".equals(stored.applyMethod()) ? Helm.Apply.SERVER_SIDE : Helm.Apply.CLIENT_SIDE;
  }

  /** Whether it failed on an object that only a client-side apply takes. */
  boolean needsClientSide() {
    return applied() == Helm.Apply.SERVER_SIDE
        && failure().filter(DryRun::needsClientSide).isPresent();
  }

  /** Present if the operator made this very revision. */
  Optional<ReleaseLabels> ownLabels() {
    return labels.filter(found -> found.revision() == number());
  }

  /** The labels that describe its chart. A rollback has both from the revision that it restores. */
  Optional<ReleaseLabels> chartLabels() {
    return description().equals("Rollback to " + labels.map(ReleaseLabels::revision).orElse(0))
        ? labels
        : ownLabels();
  }

  List<Hook> hooks() {
    return requireNonNullElse(stored.hooks(), List.of());
  }

  /** The hook that helm has started and not seen end. */
  Optional<Hook> runningHook() {
    return hooks().stream()
        .filter(hook -> hook.lastRun() != null && "Running".equals(hook.lastRun().phase()))
        .findFirst();
  }

  boolean isRollback() {
    return description().startsWith("Rollback ");
  }

  boolean hasVersionOf(Chart chart) {
    return (chartName().equals(chart.name())
            && Strings.CS
                .removeStart(chartVersion(), "v")
                .equals(Strings.CS.removeStart(chart.version(), "v")))
        || chartLabels()
            .filter(own -> own.chart().equals(ReleaseLabels.chartOf(chart)))
            .isPresent();
  }

  /** A record that names no source is taken to be from any. */
  boolean hasSourceOf(Chart chart) {
    return mayBeFrom(chart.source());
  }

  public boolean mayBeFrom(String repository) {
    return chartLabels()
        .map(ReleaseLabels::source)
        .filter(source -> !source.isEmpty())
        .map(ReleaseLabels.sourceOf(repository)::equals)
        .orElse(true);
  }

  Optional<String> chartContent() {
    return chartLabels().map(ReleaseLabels::content).filter(content -> !content.isEmpty());
  }
}
