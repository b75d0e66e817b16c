package io.coraloperator.cloud.oci.autoscaler;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.AutoscalerSpec;
import io.coraloperator.api.addon.OkeAutoscalerSpec;
import io.coraloperator.api.addon.OkeAutoscalerSpec.Identity;
import io.coraloperator.api.nodepool.OkePoolOptions.AutoscalerRole;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.oci.OkeCluster;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The cluster autoscaler on OKE: its rights in IAM, its hosts, and the pools that it scales. */
public final class OkeAutoscalerAccess implements ServiceAccess {
  /** Labels that differ between the nodes of pools that are alike. */
  private static final List<String> PER_NODE_LABELS =
      List.of("displayName", "hostname", "internal_addr", "oci.oraclecloud.com/fault-domain");

  private final InstalledService service;
  private final AutoscalerSpec autoscaler;
  private final OkeAutoscalerSpec spec;
  private final Supplier<OkeCluster> cluster;
  private final Lazy<AutoscalerRights> rights;
  private final OkePools pools;

  public OkeAutoscalerAccess(InstalledService service, AutoscalerSpec autoscaler) {
    this.service = service;
    this.autoscaler = autoscaler;
    spec = requireNonNullElse(autoscaler.oke(), OkeAutoscalerSpec.DEFAULTS);
    cluster = service.context.cluster().inCloud(OkeCluster.class);
    rights = new Lazy<>(() -> new AutoscalerRights(cluster.get()));
    pools = new OkePools(service.context, cluster, spec);
  }

  @Override
  public void check() {
    AddonSpec addon = service.context.spec();
    if (addon.role() != null || addon.fargate() != null || autoscaler.discoveryTags() != null) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.role, spec.fargate and spec.clusterAutoscaler.discoveryTags are for EKS. Remove them; on OKE the identity is spec.clusterAutoscaler.oke.identity.");
    }
    rights.get().check(asWorkload());
    pools.requireHost();
  }

  @Override
  public Optional<String> valueOfPools() {
    return Optional.of("autoscalingGroups");
  }

  @Override
  public void values(JsonBuilder values) {
    String region = cluster.get().regionName();
    values
        .set("cloudProvider", "oci")
        .set("autoscalingGroups", pools.scaled())
        .set("nodeSelector", Map.of(AutoscalerRole.LABEL, AutoscalerRole.ALLOWED.toString()))
        .set("extraEnv.OCI_REGION", region)
        .set(
            "extraEnv",
            asWorkload()
                ? Map.of(
                    "OCI_USE_WORKLOAD_IDENTITY",
                    "true",
                    "OCI_RESOURCE_PRINCIPAL_VERSION",
                    "2.2",
                    "OCI_RESOURCE_PRINCIPAL_REGION",
                    region)
                : Map.of("OCI_USE_INSTANCE_PRINCIPAL", "true"))
        // A node can take longer to join than the autoscaler's own limit of 15 minutes.
        .set("extraArgs.max-node-provision-time", "25m")
        .set("extraArgs.balance-similar-node-groups", true);
    for (int i = 0; i < PER_NODE_LABELS.size(); i++) {
      // The chart drops the suffix, which is how a flag is repeated.
      values.set("extraArgs.balancing-ignore-label_" + (i + 1), PER_NODE_LABELS.get(i));
    }
  }

  @Override
  public Step prepare(Steps steps, Step after) {
    steps.add(new Step("the pools to scale", () -> Finding.fine(pools.note())).needs(after));
    if (asWorkload()) {
      return steps.add(
          new Step(
                  "the IAM policy",
                  () ->
                      rights
                          .get()
                          .grantToWorkload(
                              service.name.namespace(),
                              service.serviceAccount,
                              pools.areInstancePools()))
              .owning()
              .needs(after));
    }
    Step group =
        steps.add(
            new Step("the dynamic group", () -> rights.get().ensureGroup(spec.tagNamespace()))
                .owning()
                .needs(after));
    return steps.add(
        new Step("the IAM policy", () -> rights.get().grantToGroup(pools.areInstancePools()))
            .needs(group));
  }

  @Override
  public void retire(Steps steps, Step rolledOut) {
    if (asWorkload()) {
      steps.add(groupRemoval().needs(rolledOut));
    }
  }

  @Override
  public void remove(Steps steps, Step uninstalled) {
    Step policy =
        steps.add(new Step("the IAM policy", () -> rights.get().removePolicy()).needs(uninstalled));
    steps.add(groupRemoval().needs(policy));
  }

  private Step groupRemoval() {
    return new Step(
        "the dynamic group",
        () -> asWorkload() ? rights.get().removeGroupIfVisible() : rights.get().removeGroup());
  }

  private boolean asWorkload() {
    return spec.identity() == Identity.WORKLOAD_IDENTITY;
  }
}
