package io.coraloperator.cli.discover;

import io.coraloperator.addon.service.CoreServices;
import io.coraloperator.api.IgnoredDrift;
import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Revision;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Declares managed add-ons and Helm releases as they run. */
record AddonDrafts(Drafts drafts, FoundCluster found, DiscoverOptions options) {
  private static final String AUTOSCALER = "cluster-autoscaler";

  void add(FoundCluster.CloudAddon addon) {
    addon.role().map(AddonRole::arn).ifPresent(drafts.roles::add);
    drafts.addPart(
        CoralAddon.class,
        addon.name(),
        new JsonBuilder()
            .set("managed.name", addon.name())
            .set("managed.version", addon.version())
            .set("managed.configuration", addon.configuration().orElse(null))
            .set("role", addon.role().orElse(null)),
        Optional.empty());
  }

  /**
   * A core service is declared as any chart is. Its typed fields would bring the operator's own
   * values and role, and so an upgrade.
   */
  void add(Revision release) {
    String chart = release.chartName();
    if (options.skips(chart) || found.keeps(release.release)) {
      return;
    }
    Optional<String> repository =
        options
            .repositoryOf(chart)
            .or(
                () ->
                    CoreServices.CHARTS.values().stream()
                        .filter(known -> known.chart().equals(chart))
                        .map(UpstreamChart::repository)
                        .findFirst())
            .filter(release::mayBeFrom);
    if (repository.isEmpty()) {
      drafts.gap(unknownRepository(release) + " Or give --skip-chart " + chart + ".");
      return;
    }
    noteUnlessDeployed(drafts, release);
    ReleaseName name = release.release;
    var spec =
        new JsonBuilder()
            .set("helm", Map.of())
            .set("chart.repository", repository.get())
            .set("chart.name", chart)
            .set("chart.version", release.chartVersion())
            .set("release.name", name.name())
            .set("release.namespace", name.namespace());
    if (chart.equals(AUTOSCALER)) {
      // Coral scales it to zero when it moves a cluster to Karpenter.
      spec.set(
          "ignoreDrift",
          List.of(new IgnoredDrift("Deployment", null, null, List.of("/spec/replicas"))));
    }
    // Releases of one name can be in several namespaces, and a managed add-on can have it too.
    String title = Drafts.distinctName(name.name(), name.toString());
    drafts.roles.addAll(found.rolesIn(release.values().tree()));
    drafts.addPart(
        CoralAddon.class,
        title,
        spec,
        drafts.declareValues(spec, "", title, release.values().tree()));
  }

  static String unknownRepository(Revision release) {
    return "%s is left out, since the repository of its chart is not known. Give --chart-repository %s=URL."
        .formatted(release.release, release.chartName());
  }

  static void noteUnlessDeployed(Drafts drafts, Revision release) {
    if (!release.deployed()) {
      drafts.gap(
          "the last revision of %s is not deployed, so its plan will have an upgrade."
              .formatted(release.release));
    }
  }
}
