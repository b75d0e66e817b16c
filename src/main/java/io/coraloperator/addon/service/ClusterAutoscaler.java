package io.coraloperator.addon.service;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.AutoscalerSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.cloud.aws.addon.EksServiceAccess;
import io.coraloperator.cloud.aws.iam.PolicyDocument;
import io.coraloperator.cloud.aws.iam.Statement;
import io.coraloperator.cloud.oci.autoscaler.OkeAutoscalerAccess;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The cluster autoscaler. */
public record ClusterAutoscaler(AutoscalerSpec spec) implements CoreService {
  private static final UpstreamChart UPSTREAM =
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

  /**
   * With this policy Coral keeps the autoscaler at zero, once it has moved a cluster to Karpenter.
   */
  private static final ObjectId LOCK =
      new ObjectId(
          "admissionregistration.k8s.io/v1",
          "ValidatingAdmissionPolicy",
          "",
          "zoorik-no-cluster-autoscaler");

  private static final String REPLICAS_BEFORE = "coral.zoorik.com/replicas-before-karpenter";
  private static final String DISCOVERY_TAG = "k8s.io/cluster-autoscaler/";

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService installed, JsonBuilder values) {
    values
        .set("image.tag", imageTag(installed))
        .set("resources.requests", Map.of("cpu", "250m", "memory", "1Gi"))
        .set("resources.limits", Map.of("memory", "1Gi"))
        .set("extraArgs.expander", requireNonNullElse(spec.expander(), "least-waste"))
        .set("extraArgs.scale-down-delay-after-add", spec.scaleDownDelayAfterAdd())
        .set("extraArgs.scale-down-unneeded-time", spec.scaleDownUnneededTime())
        .set("extraArgs.skip-nodes-with-local-storage", spec.skipNodesWithLocalStorage())
        .set("extraArgs.v", spec.logVerbosity());
  }

  @Override
  public void check(AddonContext site) {
    if (spec.oke() != null && site.clusterId().orElse(null) instanceof ClusterId.Eks) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.clusterAutoscaler.oke does not apply to an EKS cluster. Remove it, or correct spec.clusterRef.");
    }
  }

  @Override
  public ServiceAccess cloudSide(InstalledService installed) {
    if (installed.site.clusterId().orElse(null) instanceof ClusterId.Oke) {
      return new OkeAutoscalerAccess(installed, spec);
    }
    ClusterId.Eks id = installed.site.eksId();

    List<String> tags =
        Stream.concat(
                Stream.of(DISCOVERY_TAG + "enabled", DISCOVERY_TAG + id.name()),
                JsonBuilder.tagFilters(spec.discoveryTags()).stream())
            .toList();
    return new EksServiceAccess(
        installed,
        () -> rights(id),
        values ->
            values
                .set("cloudProvider", "aws")
                .set("awsRegion", id.region())
                .set("autoDiscovery.clusterName", id.name())
                .set("autoDiscovery.tags", tags));
  }

  @Override
  public String podLabelValues() {
    return "additionalLabels";
  }

  @Override
  public Optional<String> heldBecause(InstalledService installed) {
    LiveObjects live = installed.site.live();
    boolean off =
        live.get(LOCK).isPresent()
            || installed.workloads().stream()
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
  private static String imageTag(InstalledService installed) {
    String minor =
        installed
            .site
            .cluster()
            .described()
            .get()
            .kubernetesVersion()
            .replaceFirst("^v?([0-9]+[.][0-9]+).*", "$1");
    return installed
        .value("/image/tag")
        .filter(tag -> tag.startsWith("v" + minor + "."))
        .orElse("v" + minor + "." + PATCHES.getOrDefault(minor, 0));
  }

  private static PolicyDocument rights(ClusterId.Eks id) {
    return PolicyDocument.of(
        Statement.allow(
                "autoscaling:DescribeAutoScalingGroups",
                "autoscaling:DescribeAutoScalingInstances",
                "autoscaling:DescribeLaunchConfigurations",
                "autoscaling:DescribeScalingActivities",
                "autoscaling:DescribeTags",
                "ec2:DescribeImages",
                "ec2:DescribeInstanceTypes",
                "ec2:DescribeLaunchTemplateVersions",
                "ec2:GetInstanceTypesFromInstanceRequirements")
            .on("*"),
        Statement.allow("eks:DescribeNodegroup")
            .on(id.toString().replace(":cluster/", ":nodegroup/") + "/*"),
        Statement.allow(
                "autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup")
            .on(
                "arn:%s:autoscaling:%s:%s:autoScalingGroup:*"
                    .formatted(id.partition(), id.region(), id.account()))
            .when("Null", "aws:ResourceTag/" + DISCOVERY_TAG + id.name(), "false"));
  }
}
