package io.coraloperator.helm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.coraloperator.helm.drift.Preview;
import io.coraloperator.helm.drift.RenderedChanges;
import io.coraloperator.helm.values.Placeholders;
import io.coraloperator.helm.values.Values;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Unreviewed;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Renders a release before and after a change that nobody has reviewed. Such a chart, or a value
 * that a chart runs as a template, could print whatever it sees. So it sees no secret value and no
 * cluster.
 */
record UnreviewedRendering(
    Release release, DeclaredRelease declared, RunContext context, Unreviewed limits) {
  List<Change> changes(Preview preview, boolean first) {
    Optional<Revision> good = release.good();
    var values =
        Placeholders.of(
            good.map(Revision::values).orElseGet(() -> Values.of(Yaml.JSON.createObjectNode())),
            good.filter(Revision::namesSecrets).isPresent(),
            declared.values.declared());
    if (values.used()) {
      limits.hide("Values from Secrets. Charts were rendered with placeholders, such as hidden01.");
    }
    Chart chart = declared.chart();
    var after =
        new Helm.Template(
            chart,
            values.after().files(),
            first,
            !values.used() && limits.knowsRepository(chart.repository()),
            false);
    if (good.isEmpty()) {
      return new RenderedChanges(preview).between("", render(after), () -> "");
    }

    Chart former = formerChart(good.get());
    Function<Boolean, String> before =
        again -> render(new Helm.Template(former, values.before().files(), false, false, again));
    return switch (Read.of(() -> before.apply(false))) {
      case Read.Found(String manifest) ->
          new RenderedChanges(preview).between(manifest, render(after), () -> before.apply(true));
      case Read.Failed(Interruption failure)
          when !failure.reason().needsPerson() && failure.reason() != Reason.BLOCKED ->
          throw failure;
      case Read.Failed<String> _, Read.Absent<String> _ -> {
        limits.hide(
            "The objects of %s, since the chart that it runs cannot be pulled, or rendered with placeholders."
                .formatted(release.name()));
        if (!values.used()) {
          var _ = render(after);
        }
        yield List.of();
      }
    };
  }

  private String render(Helm.Template template) {
    return release.helm.template(release.target(), release.name(), template);
  }

  /** Helm does not record where a chart came from, so the live resource has to say. */
  private Chart formerChart(Revision good) {
    Chart chart = declared.chart();
    return limits
        .liveChart()
        .filter(live -> live.repository() != null)
        .map(
            live ->
                Chart.of(
                    requireNonNull(live.repository()),
                    requireNonNullElse(live.name(), good.chartName()),
                    good.chartVersion(),
                    live,
                    release.owner,
                    context,
                    _ -> Optional.empty()))
        .filter(live -> !live.source().equals(chart.source()) || !live.name().equals(chart.name()))
        .orElseGet(() -> chart.atVersion(good.chartVersion()));
  }
}
