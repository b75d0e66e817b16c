package io.coraloperator.addon;

import static java.util.Objects.requireNonNull;

import io.coraloperator.api.addon.AddonChart;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.values.ReleaseValues;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.helm.values.Values;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.yaml.Yaml;
import java.util.List;

/** The chart of spec.helm. It gets the user's values and no others. */
final class AnyChart implements DeclaredChart {
  private final AddonContext context;
  private final InstalledChart installed;
  private final AddonChart source;
  private final ServiceAccess cloud;
  private final ValueSources sources;
  private final ReleaseValues values;

  AnyChart(AddonContext context) {
    this.context = context;
    installed = new InstalledChart(context, context.spec().helmRelease());
    source = requireNonNull(context.spec().chart());
    cloud = accessOf(installed);
    sources = installed.sources();
    values =
        new ReleaseValues(installed.release, sources, Yaml.JSON::createObjectNode, _ -> users());
  }

  private static ServiceAccess accessOf(InstalledChart chart) {
    return chart
        .context
        .cluster()
        .cloud()
        .flatMap(cloud -> cloud.chartAccess(chart))
        .orElseGet(() -> new NoIdentity(chart.context));
  }

  @Override
  public InstalledChart installed() {
    return installed;
  }

  @Override
  public ServiceAccess cloud() {
    return cloud;
  }

  @Override
  public Chart chart() {
    if (VendorNames.AGENT_CHART.equals(source.name())) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "Coral's agent is no add-on, since it has a token that works once and must be disconnected in order. Declare it in spec.agent of the CoralCluster.");
    }
    return Chart.of(
        requireNonNull(source.repository()),
        requireNonNull(source.name()),
        requireNonNull(source.version()),
        source,
        context.resource(),
        context.run(),
        context.cluster()::registryLogin);
  }

  @Override
  public ReleaseValues values() {
    return values;
  }

  @Override
  public boolean declares(List<String> path) {
    return values.declared().covers(path);
  }

  @Override
  public boolean answersTo(String chartName) {
    return chartName.equals(source.name());
  }

  private Values users() {
    Values users = sources.read();
    cloud.checkValues(users.tree());
    return users;
  }

  /** For a cluster whose cloud gives a chart no identity, or that has no cloud. */
  private record NoIdentity(AddonContext context) implements ServiceAccess {
    @Override
    public void refuseOtherCloudsFields() {
      if (context.spec().role() != null) {
        throw new Problem(
            Reason.UNSUPPORTED_CLOUD,
            "spec.role is for a cluster with the clusterResourceId of EKS or AKS, which CoralCluster %s is not. Leave it out."
                .formatted(context.resource().clusterName()));
      }
    }

    @Override
    public Step prepare(Steps steps, Step after) {
      return after;
    }

    @Override
    public void remove(Steps steps, Step uninstalled) {}
  }
}
