package io.coraloperator.addon.service;

import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.cloud.addon.UpstreamChart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The list of the services that have typed fields. */
public final class CoreServices {
  /** A service, and the field of a CoralAddon that declares it. */
  private record Entry<S>(
      String addonName,
      UpstreamChart chart,
      Function<AddonSpec, @Nullable S> field,
      Function<S, CoreService> service) {
    Optional<CoreService> declaredIn(AddonSpec spec) {
      return Optional.ofNullable(field.apply(spec)).map(service);
    }
  }

  private static final List<Entry<?>> ALL =
      List.of(
          new Entry<>("fluent-bit", FluentBit.UPSTREAM, AddonSpec::fluentBit, FluentBit::new),
          new Entry<>(
              "load-balancer-controller",
              LoadBalancerController.UPSTREAM,
              AddonSpec::loadBalancerController,
              LoadBalancerController::new),
          new Entry<>(
              "external-dns", ExternalDns.UPSTREAM, AddonSpec::externalDns, ExternalDns::new),
          new Entry<>(
              "cluster-autoscaler",
              ClusterAutoscaler.UPSTREAM,
              AddonSpec::clusterAutoscaler,
              ClusterAutoscaler::new),
          new Entry<>(
              "cloudwatch-agent",
              CloudWatchAgent.UPSTREAM,
              AddonSpec::cloudWatchAgent,
              CloudWatchAgent::new));

  /** Each service's chart, by its {@link AddonSpec#addonName}. */
  public static final Map<String, UpstreamChart> CHARTS =
      ALL.stream().collect(Collectors.toUnmodifiableMap(Entry::addonName, Entry::chart));

  private CoreServices() {}

  /** Empty for an add-on that has no chart. */
  public static Optional<CoreService> of(AddonSpec spec) {
    return ALL.stream().flatMap(entry -> entry.declaredIn(spec).stream()).findFirst();
  }
}
