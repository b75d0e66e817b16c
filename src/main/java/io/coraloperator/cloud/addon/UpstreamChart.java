package io.coraloperator.cloud.addon;

import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.ReleaseSpec;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Set;

/**
 * A service's upstream chart.
 *
 * @param version for a new release only, so that raising it moves nothing that is installed
 * @param serviceAccountValues the path of the values that describe the service account
 * @param podAnnotationValues the path of the pods' annotations
 * @param images the last part of the names of the images by which a running copy is known
 */
public record UpstreamChart(
    String repository,
    String chart,
    String version,
    String namespace,
    String serviceAccountValues,
    String podAnnotationValues,
    Class<? extends HasMetadata> workload,
    Set<String> images) {
  public static final String EKS_CHARTS = "https://aws.github.io/eks-charts";

  public String workloadKind() {
    return HasMetadata.getKind(workload);
  }

  public ReleaseSpec.Place placeIn(AddonSpec spec) {
    return spec.place(namespace, chart, _ -> chart);
  }
}
