package io.coraloperator.cloud.aws.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.aws.EksCluster;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What AWS has for each sort of CoralAddon, on a cluster that is on EKS. */
public final class EksAddons {
  private EksAddons() {}

  /** A managed add-on, or Fargate logging. */
  public static Optional<Addon> addon(AddonContext context) {
    return Optional.ofNullable(context.spec().managed())
        .<Addon>map(spec -> new ManagedAddon(context, spec))
        .or(
            () ->
                Optional.ofNullable(context.spec().fargateLogging())
                    .map(spec -> new FargateLogging(context, spec)));
  }

  public static Optional<ServiceAccess> access(InstalledService service) {
    return definition(service).map(definition -> new EksServiceAccess(service, definition));
  }

  public static ServiceAccess chartAccess(InstalledChart chart) {
    return new EksChartAccess(chart);
  }

  /** The roles that free Helm values give to pods. */
  public static List<String> rolesIn(JsonNode values) {
    return EksChartAccess.rolesIn(values);
  }

  static ClusterId.Eks clusterId(AddonContext context) {
    return (ClusterId.Eks) context.clusterId().orElseThrow();
  }

  static Supplier<EksCluster> cluster(AddonContext context) {
    return context.cluster().inCloud(EksCluster.class);
  }

  private static Optional<EksService> definition(InstalledService service) {
    AddonContext context = service.context;
    AddonSpec spec = context.spec();
    ClusterId.Eks id = clusterId(context);
    if (spec.fluentBit() != null) {
      return Optional.of(new EksFluentBit(context, spec.fluentBit()));
    }
    if (spec.loadBalancerController() != null) {
      return Optional.of(new EksLoadBalancerController(id, cluster(context)));
    }
    if (spec.externalDns() != null) {
      return Optional.of(new EksExternalDns(service, id, spec.externalDns()));
    }
    if (spec.clusterAutoscaler() != null) {
      return Optional.of(new EksAutoscaler(id, spec.clusterAutoscaler()));
    }
    if (spec.cloudWatchAgent() != null) {
      return Optional.of(new EksCloudWatchAgent(id, service));
    }
    return Optional.empty();
  }
}
