package io.coraloperator.addon;

import io.coraloperator.addon.service.CoreServices;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.Clouds;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.PlainObjects;
import io.coraloperator.fleet.Clusters;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.fleet.PartContext;
import io.coraloperator.fleet.PartController;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.claim.Claim;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The controller of CoralAddons. Each sort of {@link Addon} lists its own steps. */
@Singleton
@ControllerConfiguration(name = "coraladdon")
public final class AddonReconciler extends PartController<CoralAddon> {
  private final Helm helm;
  private final Fleet fleet;
  private final Clouds clouds;

  AddonReconciler(Services services, Clusters clusters, Helm helm, Fleet fleet, Clouds clouds) {
    super(CoralAddon.class, services, clusters);
    this.helm = helm;
    this.fleet = fleet;
    this.clouds = clouds;
  }

  @Override
  protected DesiredState desired(
      CoralAddon addon, PartContext<CoralAddon> parent, ReconcileContext context) {
    return new DesiredAddon(
        addon,
        parent,
        clouds.addonFamily(addon.getSpec().addonName()),
        claim -> choose(open(addon, parent.cluster(), context), claim));
  }

  /** Empty for an add-on that has no chart. */
  static Optional<ReleaseName> releaseOf(AddonSpec spec) {
    return CoreServices.of(spec)
        .map(service -> service.upstream().placeIn(spec))
        .or(() -> Optional.ofNullable(spec.helm()).map(_ -> spec.helmRelease()))
        .map(place -> new ReleaseName(place.namespace(), place.name()));
  }

  private AddonContext open(CoralAddon addon, ClusterConnection cluster, ReconcileContext context) {
    return new AddonContext(
        addon,
        cluster,
        new LiveObjects(cluster.target()),
        helm,
        () -> partsOn(cluster.resource(), context),
        CoreServices.CHARTS,
        context);
  }

  private List<ClusterPart> partsOn(CoralCluster cluster, ReconcileContext context) {
    return Stream.concat(Stream.of(cluster), fleet.sameCluster(cluster, context).stream())
        .flatMap(same -> fleet.partsOf(same, context).stream())
        .toList();
  }

  private Addon choose(AddonContext context, Claim claim) {
    AddonSpec spec = context.spec();
    if (spec.priorityClasses() != null) {
      return PlainObjects.priorityClasses(context, spec.priorityClasses(), claim::hasCompetitor);
    }
    if (spec.serviceDnsMappings() != null) {
      return PlainObjects.dnsMappings(context, spec.serviceDnsMappings(), claim::hasCompetitor);
    }
    if (spec.helm() != null) {
      return new ChartAddon(new AnyChart(context));
    }
    return CoreServices.of(spec)
        .<Addon>map(
            service -> new ChartAddon(new ServiceChart(context, service, clouds.roleSettings())))
        .orElseGet(() -> context.fromCloud(cloud -> cloud.addon(context)));
  }
}
