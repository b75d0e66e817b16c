package io.coraloperator.addon;

import io.coraloperator.api.AddonSpec;
import io.coraloperator.api.CoralAddon;
import io.coraloperator.cluster.Clusters;
import io.coraloperator.cluster.Fleet;
import io.coraloperator.cluster.PartContext;
import io.coraloperator.cluster.PartEngine;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Work;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.ReleaseName;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Runs CoralAddons. Each sort of {@link Addon} lists what that means. */
@Singleton
@ControllerConfiguration(name = "coraladdon")
public final class AddonReconciler extends PartEngine<CoralAddon> {
  private final Helm helm;
  private final Fleet fleet;

  AddonReconciler(Services services, Clusters clusters, Helm helm, Fleet fleet) {
    super(services, clusters.parts(CoralAddon.class));
    this.helm = helm;
    this.fleet = fleet;
  }

  @Override
  protected Work work(CoralAddon addon, PartContext<CoralAddon> context, Pass pass) {
    return new AddonWork(
        addon,
        context,
        new Once<>(() -> new Site(addon, context.cluster(), fleet, pass)),
        this::choose);
  }

  /** Empty for an add-on that has no chart. */
  static Optional<ReleaseName> releaseOf(AddonSpec spec) {
    return service(spec).map(service -> Installed.nameOf(spec, service.upstream()));
  }

  private Addon choose(Site site, Claim claim) {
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
