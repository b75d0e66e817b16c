package io.coraloperator.helm;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Api;
import io.coraloperator.api.Managed;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.support.Text;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * The labels that the operator puts on a revision. Helm copies labels to later revisions, whoever
 * makes them, so they hold the number of the revision that they were meant for.
 *
 * @param created whether the operator made the release, rather than took it over
 * @param attempt changes with each request for a reconcile
 * @param chart the chart as the manifest names it, which a mirror may spell otherwise inside
 * @param source a fingerprint of the chart's repository; empty from release 0.1.0
 * @param content see {@link Helm.Archive}; empty likewise
 */
record ReleaseLabels(
    boolean created, int revision, String attempt, String chart, String source, String content) {
  static final String CREATED_BY = VendorNames.MAKER_TAG;
  static final String OPERATOR = "coral-operator";

  /** On a revision, its own number: the operator is rolling it back, or uninstalling it. */
  static final String UNDOING = Api.GROUP + "/undoing";

  private static final String REVISION = Api.GROUP + "/revision";
  private static final String ATTEMPT = Api.GROUP + "/attempt";
  private static final String CHART = Api.GROUP + "/chart";
  private static final String SOURCE = Api.GROUP + "/chart-source";
  private static final String CONTENT = Api.GROUP + "/chart-content";

  static Optional<ReleaseLabels> on(HasMetadata record) {
    Map<String, String> labels = record.getMetadata().getLabels();
    return Optional.ofNullable(labels.get(REVISION))
        .map(
            revision ->
                new ReleaseLabels(
                    OPERATOR.equals(labels.get(CREATED_BY)),
                    NumberUtils.toInt(revision),
                    labels.getOrDefault(ATTEMPT, ""),
                    labels.getOrDefault(CHART, ""),
                    labels.getOrDefault(SOURCE, ""),
                    labels.getOrDefault(CONTENT, "")));
  }

  static String attemptOf(Managed owner) {
    return Text.fingerprint(owner.request().reconcileAt().orElse(""), 12);
  }

  /**
   * Whether a reconcile has been asked for since. A request that a restore has dropped is no new
   * one.
   */
  boolean predatesRequestOf(Managed owner) {
    return owner
        .annotation(Api.RECONCILE_AT)
        .filter(_ -> !attempt.equals(attemptOf(owner)))
        // Release 0.1.0 put the generation in too.
        .filter(
            request ->
                !attempt.equals(Text.fingerprint(owner.request().generation() + " " + request, 12)))
        .isPresent();
  }

  static String chartOf(Chart chart) {
    return Text.fingerprint(chart.toString(), 12);
  }

  static String sourceOf(Chart chart) {
    return sourceOf(chart.source());
  }

  static String sourceOf(String source) {
    return Text.fingerprint(source, 12);
  }

  /** For helm's --labels, with these marks. */
  String text(Map<Mark, String> marks) {
    return (created ? CREATED_BY + "=" + OPERATOR + "," : "")
        + "%s=%d,%s=%s,%s=%s,%s=%s,%s=%s"
            .formatted(
                REVISION, revision, ATTEMPT, attempt, CHART, chart, SOURCE, source, CONTENT,
                content)
        + marks.entrySet().stream()
            .map(mark -> "," + mark.getKey().label() + "=" + mark.getValue())
            .sorted()
            .collect(joining());
  }
}
