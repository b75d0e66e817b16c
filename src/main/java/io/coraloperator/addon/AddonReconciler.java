package io.coraloperator.addon;

import io.coraloperator.addon.service.CloudWatchAgent;
import io.coraloperator.addon.service.ClusterAutoscaler;
import io.coraloperator.addon.service.CoreService;
import io.coraloperator.addon.service.ExternalDns;
import io.coraloperator.addon.service.FluentBit;
import io.coraloperator.addon.service.LoadBalancerController;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.PlainObjects;
import io.coraloperator.cloud.aws.addon.FargateLogging;
import io.coraloperator.cloud.aws.addon.ManagedAddon;
import io.coraloperator.fleet.Clusters;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.fleet.PartContext;
import io.coraloperator.fleet.PartController;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.plan.Lazy;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Runs CoralAddons. Each sort of {@link Addon} lists what that means. */
@Singleton
@ControllerConfiguration(name = "coraladdon")
public final class AddonReconciler extends PartController<CoralAddon> {
  private final Helm helm;
  private final Fleet fleet;

  AddonReconciler(Services services, Clusters clusters, Helm helm, Fleet fleet) {
    super(CoralAddon.class, services, clusters);
    this.helm = helm;
    this.fleet = fleet;
  }

  @Override
  protected DesiredState desired(
      CoralAddon addon, PartContext<CoralAddon> parent, ReconcileContext context) {
    return new DesiredAddon(
        addon,
        parent,
        new Lazy<>(() -> new AddonContext(addon, parent.cluster(), fleet, context)),
        this::choose);
  }

  /** Empty for an add-on that has no chart. */
  static Optional<ReleaseName> releaseOf(AddonSpec spec) {
    return service(spec).map(service -> InstalledService.nameOf(spec, service.upstream()));
  }

  private Addon choose(AddonContext site, Claim claim) {
    AddonSpec spec = site.spec();
    if (spec.managed() != null) {
      return new ManagedAddon(site, spec.managed());
    }
    if (spec.fargateLogging() != null) {
      return new FargateLogging(site, spec.fargateLogging());
    }
    if (spec.priorityClasses() != null) {
      return PlainObjects.priorityClasses(site, spec.priorityClasses(), claim);
    }
    if (spec.serviceDnsMappings() != null) {
      return PlainObjects.dnsMappings(site, spec.serviceDnsMappings(), claim);
    }
    return new ChartAddon(site, service(spec).orElseThrow(), helm);
  }

  private static Optional<CoreService> service(AddonSpec spec) {
    return Optional.ofNullable(spec.fluentBit())
        .<CoreService>map(FluentBit::new)
        .or(
            () ->
                Optional.ofNullable(spec.loadBalancerController()).map(LoadBalancerController::new))
        .or(() -> Optional.ofNullable(spec.externalDns()).map(ExternalDns::new))
        .or(() -> Optional.ofNullable(spec.clusterAutoscaler()).map(ClusterAutoscaler::new))
        .or(() -> Optional.ofNullable(spec.cloudWatchAgent()).map(CloudWatchAgent::new));
  }
}
