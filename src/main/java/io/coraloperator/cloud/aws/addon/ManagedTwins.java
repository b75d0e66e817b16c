package io.coraloperator.cloud.aws.addon;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.SecondCopy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps a service from running twice: as a Helm release, and inside an add-on that EKS manages. */
public final class ManagedTwins {
  private static final String EXTERNAL_DNS = "external-dns";
  private static final String CLOUDWATCH_AGENT = "cloudwatch-agent";
  private static final String FLUENT_BIT = "fluent-bit";
  private static final String OBSERVABILITY = "amazon-cloudwatch-observability";

  private static final Map<String, String> TWINS =
      Map.of(
          EXTERNAL_DNS, EXTERNAL_DNS, CLOUDWATCH_AGENT, OBSERVABILITY, FLUENT_BIT, OBSERVABILITY);

  private ManagedTwins() {}

  /** The managed add-on that can run this service too. */
  public static Optional<String> of(String service) {
    return Optional.ofNullable(TWINS.get(service));
  }

  /** Before a managed add-on is created. */
  static void refuseManaged(AddonContext context, JsonNode configuration) {
    servicesOf(context.addonName(), configuration)
        .forEach(
            service ->
                SecondCopy.refuseAny(context, requireNonNull(context.charts().get(service))));
  }

  /** Before a release is installed. EKS knows of its add-on before any workload shows. */
  static void refuseRelease(AddonContext context) {
    String twin = TWINS.get(context.addonName());
    if (twin != null
        && new EksAddon(EksAddons.cluster(context).get(), twin)
            .describe()
            .filter(
                live ->
                    servicesOf(twin, live.settings().configuration()).contains(context.addonName()))
            .isPresent()) {
      throw new Problem(
          Reason.ALREADY_RUNNING,
          "The EKS add-on %s runs %s already, so no second copy is installed. Remove one of the two."
              .formatted(twin, context.addonName()));
    }
  }

  private static List<String> servicesOf(String managedAddon, JsonNode configuration) {
    return switch (managedAddon) {
      case EXTERNAL_DNS -> List.of(EXTERNAL_DNS);
      case OBSERVABILITY ->
          configuration.at("/containerLogs/enabled").asBoolean(true)
              ? List.of(CLOUDWATCH_AGENT, FLUENT_BIT)
              : List.of(CLOUDWATCH_AGENT);
      default -> List.of();
    };
  }
}
