package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.addon.service.CloudWatchAgent;
import io.coraloperator.addon.service.ExternalDns;
import io.coraloperator.addon.service.FluentBit;
import io.coraloperator.cloud.aws.addon.EksAddon;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a service that is running already, however it was installed. */
public final class SecondCopy {
  private static final String EXTERNAL_DNS = "external-dns";
  private static final String OBSERVABILITY = "amazon-cloudwatch-observability";

  /** By each service, the managed add-on that runs it too. */
  private static final Map<String, String> MANAGED_TWINS =
      Map.of(
          EXTERNAL_DNS,
          EXTERNAL_DNS,
          "cloudwatch-agent",
          OBSERVABILITY,
          "fluent-bit",
          OBSERVABILITY);

  private SecondCopy() {}

  /** Equal for add-ons that can run the same service, whose reconciles must not overlap. */
  public static String family(String addonName) {
    return MANAGED_TWINS.getOrDefault(addonName, addonName);
  }

  /** Before a managed add-on is created. */
  public static void refuseManaged(AddonContext site, JsonNode configuration) {
    servicesOf(site.addonName(), configuration)
        .forEach(upstream -> refuseWorkloads(site, upstream, Optional.empty()));
  }

  /** Before a release is installed. EKS knows of its add-on before any workload shows. */
  public static void refuseRelease(InstalledService installed) {
    AddonContext site = installed.site;
    refuseWorkloads(site, installed.upstream, Optional.of(installed.name));
    String twin = MANAGED_TWINS.get(site.addonName());
    if (twin != null
        && new EksAddon(site.eks().get(), twin)
            .describe()
            .filter(
                live ->
                    servicesOf(twin, live.settings().configuration()).contains(installed.upstream))
            .isPresent()) {
      throw new Problem(
          Reason.ALREADY_RUNNING,
          "The EKS add-on %s runs %s already, so no second copy is installed. Remove one of the two."
              .formatted(twin, site.addonName()));
    }
  }

  /** Whether another Helm release runs the service. */
  public static boolean inAnotherRelease(InstalledService installed) {
    return copies(installed.site, installed.upstream)
        .flatMap(workload -> ReleaseName.owning(workload).stream())
        .anyMatch(release -> !release.equals(installed.name));
  }

  private static List<UpstreamChart> servicesOf(String managedAddon, JsonNode configuration) {
    return switch (managedAddon) {
      case EXTERNAL_DNS -> List.of(ExternalDns.UPSTREAM);
      case OBSERVABILITY ->
          configuration.at("/containerLogs/enabled").asBoolean(true)
              ? List.of(CloudWatchAgent.UPSTREAM, FluentBit.UPSTREAM)
              : List.of(CloudWatchAgent.UPSTREAM);
      default -> List.of();
    };
  }

  private static void refuseWorkloads(
      AddonContext site, UpstreamChart upstream, Optional<ReleaseName> own) {
    for (JsonNode workload : copies(site, upstream).toList()) {
      Optional<ReleaseName> release = ReleaseName.owning(workload);
      if (release.isEmpty() || !release.equals(own)) {
        String cure =
            release
                .map(
                    other ->
                        "To take over %s, replace this CoralAddon with one of that service whose spec.release names it and whose spec.adopt is true. Or uninstall it."
                            .formatted(other))
                .orElse(
                    "It is no Helm release, so it cannot be taken over. Remove it, or delete this CoralAddon.");
        throw new Problem(
            Reason.ALREADY_RUNNING,
            "%s is running already as %s, so no second copy is installed. %s"
                .formatted(
                    upstream.chart(), site.live().describe(ObjectId.of(workload, "")), cure));
      }
    }
  }

  private static Stream<JsonNode> copies(AddonContext site, UpstreamChart upstream) {
    return site
        .live()
        .list(
            upstream.workload(),
            "",
            workload ->
                !workload.path("metadata").has("deletionTimestamp") && runs(workload, upstream))
        .stream();
  }

  private static boolean runs(JsonNode workload, UpstreamChart upstream) {
    return workload.at("/metadata/labels/app.kubernetes.io~1name").asText().equals(upstream.chart())
        || workload
            .at("/spec/template/spec/containers")
            .valueStream()
            .map(
                container ->
                    container
                        .path("image")
                        .asText()
                        .replaceAll("^.*/", "")
                        .replaceAll("[:@].*", ""))
            .anyMatch(upstream.images()::contains);
  }
}
