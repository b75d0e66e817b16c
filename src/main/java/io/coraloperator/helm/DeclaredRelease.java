package io.coraloperator.helm;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.Managed;
import io.coraloperator.api.Progress;
import io.coraloperator.helm.values.ReleaseValues;
import io.coraloperator.helm.values.Values;
import io.coraloperator.plan.Reason;
import io.coraloperator.yaml.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The chart and values that a release should have, against those of a revision. */
final class DeclaredRelease {
  private final Chart chart;
  final ReleaseValues values;
  private final Release release;

  DeclaredRelease(Release release, Chart chart, ReleaseValues values) {
    this.release = release;
    this.chart = chart;
    this.values = values;
  }

  Chart chart() {
    return release.kept().map(kept -> chart.atVersion(kept.chartVersion())).orElse(chart);
  }

  boolean isIn(Revision revision) {
    return hasChart(revision) && values.areIn(revision);
  }

  boolean hasChart(Revision revision) {
    if (release.kept().isPresent()) {
      return revision.chartVersion().equals(chart().version());
    }
    return revision.hasVersionOf(chart)
        && revision.hasSourceOf(chart)
        && !(isAskedToPull(revision) && hasOtherContent(revision));
  }

  List<FieldChange> changesFrom(Optional<Revision> current) {
    List<FieldChange> fields = new ArrayList<>();
    if (current.filter(revision -> revision.hasVersionOf(chart())).isEmpty()) {
      fields.add(
          FieldChange.of(
              "chart",
              current
                  .map(revision -> revision.chartName() + " " + revision.chartVersion())
                  .orElse(null),
              chart()));
    } else if (hasOtherContent(current.get())) {
      fields.add(
          FieldChange.of("chart.content", current.get().chartContent().orElseThrow(), content()));
    }
    current
        .filter(revision -> !revision.hasSourceOf(chart))
        .ifPresent(_ -> fields.add(FieldChange.of("chart.repository", "another", chart.source())));
    current
        .filter(revision -> !revision.deployed())
        .ifPresent(revision -> fields.add(FieldChange.of("status", revision.status(), "deployed")));
    fields.addAll(
        current
            .map(values::changesFrom)
            .orElseGet(
                () ->
                    values.declared().changesFrom(Values.of(Yaml.JSON.createObjectNode()), true)));
    return fields;
  }

  String content() {
    return release.helm.fetch(chart()).content();
  }

  private boolean hasOtherContent(Revision revision) {
    return revision.chartContent().filter(recorded -> !recorded.equals(content())).isPresent();
  }

  /**
   * A request stands until the resource has been Ready with it, since the pull can fail or be only
   * planned.
   */
  private boolean isAskedToPull(Revision revision) {
    Managed owner = release.owner;
    boolean answered =
        Reason.RECONCILED.isThatOf(owner)
            && owner
                .request()
                .reconcileAt()
                .equals(
                    Optional.ofNullable(owner.getStatus()).map(Progress::lastHandledReconcileAt));
    return !answered
        && revision.chartLabels().filter(labels -> labels.predatesRequestOf(owner)).isPresent();
  }
}
