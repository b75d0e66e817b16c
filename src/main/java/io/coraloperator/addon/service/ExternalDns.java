package io.coraloperator.addon.service;

import io.coraloperator.api.addon.ExternalDnsSpec;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.Set;

/** external-dns, which keeps DNS records for Ingresses and Services. */
record ExternalDns(ExternalDnsSpec spec) implements CoreService {
  static final UpstreamChart UPSTREAM =
      new UpstreamChart(
          "https://kubernetes-sigs.github.io/external-dns",
          "external-dns",
          "1.21.1",
          "kube-system",
          "serviceAccount",
          "podAnnotations",
          Deployment.class,
          Set.of("external-dns"));

  @Override
  public UpstreamChart upstream() {
    return UPSTREAM;
  }

  @Override
  public void values(InstalledService service, JsonBuilder values) {
    values
        .set("sources", spec.sources())
        .set("domainFilters", spec.domainFilters())
        .set("policy", spec.policy())
        .set("registry", "txt")
        .set("interval", spec.pollInterval())
        .set("triggerLoopOnEvent", spec.triggerLoopOnEvent());
  }
}
