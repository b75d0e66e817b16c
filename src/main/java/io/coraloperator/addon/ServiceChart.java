package io.coraloperator.addon;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.addon.service.CoreService;
import io.coraloperator.api.addon.AddonChart;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.SecondCopy;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Revision;
import io.coraloperator.helm.values.ReleaseValues;
import java.util.List;
import java.util.Optional;

/** A core service: its upstream chart, with values from typed fields and rights from its cloud. */
final class ServiceChart implements DeclaredChart {
  private final CoreService definition;
  private final InstalledService service;
  private final ServiceAccess cloud;
  private final ServiceValues values;
  private final AddonChart source;

  ServiceChart(AddonContext context, CoreService definition, List<String> roleSettings) {
    this.definition = definition;
    service = new InstalledService(context, definition.upstream());
    cloud = accessOf(service);
    values = new ServiceValues(service, definition, cloud, roleSettings);
    source =
        requireNonNullElse(context.spec().chart(), new AddonChart(null, null, null, null, null));
  }

  private static ServiceAccess accessOf(InstalledService service) {
    return service.context.fromCloud(cloud -> cloud.serviceAccess(service));
  }

  @Override
  public InstalledChart installed() {
    return service;
  }

  @Override
  public ServiceAccess cloud() {
    return cloud;
  }

  @Override
  public Chart chart() {
    UpstreamChart upstream = service.upstream;
    Optional<String> installedVersion = service.release.current().map(Revision::chartVersion);
    return Chart.of(
        requireNonNullElse(source.repository(), upstream.repository()),
        requireNonNullElse(source.name(), upstream.chart()),
        requireNonNullElse(source.version(), installedVersion.orElse(upstream.version())),
        source,
        service.context.resource(),
        service.context.run(),
        service.context.cluster()::registryLogin);
  }

  @Override
  public ReleaseValues values() {
    return values.all;
  }

  @Override
  public boolean declares(List<String> path) {
    return values.declares(path);
  }

  @Override
  public boolean answersTo(String chartName) {
    return chartName.equals(source.name()) || chartName.equals(service.upstream.chart());
  }

  @Override
  public Optional<String> heldBecause() {
    return definition.heldBecause(service);
  }

  @Override
  public void checkInstall() {
    SecondCopy.refuseRelease(service);
    cloud.refuseManagedCopy();
  }

  @Override
  public void checkTakeOver() {
    service.requireSameServiceAccount();
  }

  @Override
  public boolean runsElsewhere() {
    return SecondCopy.inAnotherRelease(service);
  }
}
