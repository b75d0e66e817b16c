package io.coraloperator.addon.service;

import io.coraloperator.api.addon.LoadBalancerControllerSpec;
import io.coraloperator.api.addon.PodOptions;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The AWS Load Balancer Controller. */
record LoadBalancerController(LoadBalancerControllerSpec spec) implements CoreService {
  static final UpstreamChart UPSTREAM =
      new UpstreamChart(
          UpstreamChart.EKS_CHARTS,
          "aws-load-balancer-controller",
          "3.5.0",
          "kube-system",
          "serviceAccount",
          "podAnnotations",
          Deployment.class,
          Set.of("aws-load-balancer-controller", "aws-alb-ingress-controller"));

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService service, JsonBuilder values) {
    // Else each upgrade brings a new certificate, which the running pods do not have yet.
    values.set("keepTLSSecret", true).set("defaultTags", spec.defaultTags());
    PodOptions pods = service.context.spec().pods();
    if (pods != null && pods.nodeAffinity() != null) {
      // With any affinity, the chart leaves out its own, which keeps the replicas apart.
      values.set(
          "affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution",
          List.of(
              new JsonBuilder()
                  .set("weight", 100)
                  .set("podAffinityTerm.topologyKey", "kubernetes.io/hostname")
                  .set(
                      "podAffinityTerm.labelSelector.matchLabels",
                      Map.of("app.kubernetes.io/instance", service.name.name()))
                  .node()));
    }
  }
}
