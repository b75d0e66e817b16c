package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a service that is running already, however it was installed. */
public final class SecondCopy {
  private SecondCopy() {}

  /** Before a cloud starts the service as an add-on of its own. */
  public static void refuseAny(AddonContext context, UpstreamChart upstream) {
    refuseWorkloads(context, upstream, Optional.empty());
  }

  /** Before a release is installed. */
  public static void refuseRelease(InstalledService service) {
    refuseWorkloads(service.context, service.upstream, Optional.of(service.name));
  }

  /** Whether another Helm release runs the service. */
  public static boolean inAnotherRelease(InstalledService service) {
    return copies(service.context, service.upstream)
        .flatMap(workload -> ReleaseName.owning(workload).stream())
        .anyMatch(release -> !release.equals(service.name));
  }

  private static void refuseWorkloads(
      AddonContext context, UpstreamChart upstream, Optional<ReleaseName> own) {
    for (JsonNode workload : copies(context, upstream).toList()) {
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
                    upstream.chart(), context.live().describe(ObjectId.of(workload, "")), cure));
      }
    }
  }

  private static Stream<JsonNode> copies(AddonContext context, UpstreamChart upstream) {
    return context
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
