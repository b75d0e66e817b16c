package io.coraloperator.addon.service;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.AutoscalerSpec;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The cluster autoscaler. */
record ClusterAutoscaler(AutoscalerSpec spec) implements CoreService {
  static final UpstreamChart UPSTREAM =
      new UpstreamChart(
          "https://kubernetes.github.io/autoscaler",
          "cluster-autoscaler",
          "9.59.0",
          "kube-system",
          "rbac.serviceAccount",
          "podAnnotations",
          Deployment.class,
          Set.of("cluster-autoscaler", "oci-cluster-autoscaler"));

  /** The newest patch of the image for each Kubernetes minor. A later minor starts at 0. */
  private static final Map<String, Integer> PATCHES =
      Map.of(
          "1.28", 7, "1.29", 5, "1.30", 7, "1.31", 5, "1.32", 7, "1.33", 6, "1.34", 5, "1.35", 2,
          "1.36", 1);

  private static final ObjectId LOCK =
      new ObjectId(
          "admissionregistration.k8s.io/v1",
          "ValidatingAdmissionPolicy",
          "",
          VendorNames.AUTOSCALER_LOCK);

  private static final String REPLICAS_BEFORE = VendorNames.GROUP + "/replicas-before-karpenter";

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService service, JsonBuilder values) {
    values
        .set("image.tag", imageTag(service))
        .set("resources.requests", Map.of("cpu", "250m", "memory", "1Gi"))
        .set("resources.limits", Map.of("memory", "1Gi"))
        .set("extraArgs.expander", requireNonNullElse(spec.expander(), "least-waste"))
        .set("extraArgs.scale-down-delay-after-add", spec.scaleDownDelayAfterAdd())
        .set("extraArgs.scale-down-unneeded-time", spec.scaleDownUnneededTime())
        .set("extraArgs.skip-nodes-with-local-storage", spec.skipNodesWithLocalStorage())
        .set("extraArgs.v", spec.logVerbosity());
  }

  @Override
  public String podLabelValues() {
    return "additionalLabels";
  }

  @Override
  public Optional<String> heldBecause(InstalledService service) {
    LiveObjects live = service.context.live();
    boolean off =
        live.get(LOCK).isPresent()
            || service.workloads().stream()
                .flatMap(id -> live.get(id).stream())
                .anyMatch(
                    workload ->
                        workload.at("/metadata/annotations").has(REPLICAS_BEFORE)
                            && workload.at("/spec/replicas").asInt() == 0);
    return off
        ? Optional.of(
            "Coral has switched the cluster autoscaler off, so it is not installed, upgraded or repaired until Coral hands it back.")
        : Optional.empty();
  }

  /** An installed tag stays until the cluster's minor moves. */
  private static String imageTag(InstalledService service) {
    String minor =
        service
            .context
            .cluster()
            .described()
            .get()
            .kubernetesVersion()
            .replaceFirst("^v?([0-9]+[.][0-9]+).*", "$1");
    return service
        .value("/image/tag")
        .filter(tag -> tag.startsWith("v" + minor + "."))
        .orElse("v" + minor + "." + PATCHES.getOrDefault(minor, 0));
  }
}
