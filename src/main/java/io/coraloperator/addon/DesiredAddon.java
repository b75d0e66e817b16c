package io.coraloperator.addon;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.AddonStatus;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.addon.DnsMappingSpec;
import io.coraloperator.cloud.ClusterAbsence;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.fleet.ClaimRules;
import io.coraloperator.fleet.DesiredPart;
import io.coraloperator.fleet.PartContext;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.Target;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Step;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The steps that every CoralAddon begins with: its cluster, its claim and, for a deletion, whether
 * the cluster is gone.
 */
final class DesiredAddon extends DesiredPart<CoralAddon> {

  private final Claim claim;
  private final Lazy<Addon> addon;
  private final Lazy<ClusterAbsence> absence;

  DesiredAddon(
      CoralAddon resource,
      PartContext<CoralAddon> parent,
      String family,
      Function<Claim, Addon> choice) {
    super(resource, parent);

    claim =
        parent.claim(
            new ClaimRules<>(
                this::requireRights,
                DesiredAddon::usesCloud,
                // One that names another release cannot carry this one on.
                other ->
                    AddonReconciler.releaseOf(other.getSpec())
                        .map(ReleaseName::toString)
                        .orElse(""),
                Optional.of(family)));
    addon = new Lazy<>(() -> choice.apply(claim));
    absence =
        new Lazy<>(
            () ->
                new ClusterAbsence(parent.cluster(), resource.lastStatus().clusterNotFoundSince()));
  }

  private static boolean usesCloud(CoralAddon addon) {
    AddonSpec spec = addon.getSpec();
    return spec.helm() != null
        ? spec.role() != null
        : spec.priorityClasses() == null && spec.serviceDnsMappings() == null;
  }

  /** Asks for one right without which the add-on cannot be written. EKS writes a managed one. */
  private void requireRights() {
    AddonSpec spec = resource.getSpec();
    if (spec.managed() != null) {
      return;
    }
    Target target = parent.cluster().target().get();
    if (spec.priorityClasses() != null) {
      target.requireRight("patch", PriorityClass.class, "");
    } else if (spec.serviceDnsMappings() != null) {
      target.requireRight("list", Service.class, "");
      spec.serviceDnsMappings().values().stream()
          .map(DnsMappingSpec::namespace)
          .findFirst()
          .ifPresent(namespace -> target.requireRight("patch", Service.class, namespace));
    } else if (spec.fargateLogging() != null) {
      target.requireRight("patch", ConfigMap.class, "aws-observability");
    } else {
      target.requireRight(
          "create", Secret.class, AddonReconciler.releaseOf(spec).orElseThrow().namespace());
    }
  }

  @Override
  public List<Step> ensure() {
    return List.of(
        Step.branch(
            "the add-on's cluster",
            steps -> {
              Step cloud = steps.add(parent.cluster().cloudStep());
              Step held = addon.get().conflictCure().map(claim::step).orElseGet(claim::step);
              addon.get().ensure(steps, steps.add(held.needs(cloud)));
            }));
  }

  @Override
  public List<Step> remove() {
    return List.of(
        Step.branch(
            "the add-on's cluster",
            steps -> {
              boolean gone = absence.get().suspected();
              addon
                  .get()
                  .remove(
                      steps,
                      steps.add(gone ? absence.get().confirmation() : parent.cluster().cloudStep()),
                      gone);
            }));
  }

  @Override
  public String atStake() {
    return resource.claimed() + ", and what the operator made for it";
  }

  @Override
  public boolean isInstalled() {
    return addon.get().isInstalled();
  }

  @Override
  public Optional<GatedValues> values() {
    return addon.get().values();
  }

  @Override
  public Optional<String> floatingVersion() {
    return addon.get().floatingVersion();
  }

  @Override
  public Claim claim() {
    return claim;
  }

  @Override
  public AddonStatus status(
      CommonStatus summary,
      ClaimRecord claimRecord,
      @Nullable RemovalRecord removal,
      @Nullable RolloutRecord rollout) {
    var outputs = new AddonOutputs(resource.lastStatus());
    addon.known().ifPresent(known -> known.report(outputs));
    return new AddonStatus(
        summary.observedGeneration(),
        summary.conditions(),
        summary.plan(),
        summary.lastHandledReconcileAt(),
        claimRecord,
        removal,
        rollout,
        resource.getSpec().addonName(),
        outputs.version,
        outputs.resolvedVersion,
        outputs.roleArn,
        outputs.managedIdentity,
        outputs.endpoint,
        outputs.release,
        outputs.lastRequest,
        outputs.executionRoleArns,
        absence.known().map(ClusterAbsence::since).orElse(null));
  }
}
