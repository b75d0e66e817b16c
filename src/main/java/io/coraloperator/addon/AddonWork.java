package io.coraloperator.addon;

import io.coraloperator.api.AddonSpec;
import io.coraloperator.api.AddonStatus;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.CoralAddon;
import io.coraloperator.api.DnsMappingSpec;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.cluster.Absence;
import io.coraloperator.cluster.Job;
import io.coraloperator.cluster.PartContext;
import io.coraloperator.engine.Bursts;
import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Step;
import io.coraloperator.engine.Summary;
import io.coraloperator.engine.Work;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.target.Target;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.scheduling.v1.PriorityClass;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What every add-on begins with: its cluster, its claim and, for a deletion, whether the cluster is
 * gone.
 */
final class AddonWork implements Work {
  private final CoralAddon resource;
  private final PartContext<CoralAddon> context;

  private final Claim claim;
  private final Once<Addon> addon;
  private final Once<Absence> absence;

  AddonWork(
      CoralAddon resource,
      PartContext<CoralAddon> context,
      Once<Site> site,
      BiFunction<Site, Claim, Addon> choice) {
    this.resource = resource;
    this.context = context;

    claim =
        context.claim(
            new Job<>(
                this::requireRights,
                other ->
                    other.getSpec().priorityClasses() == null
                        && other.getSpec().serviceDnsMappings() == null,
                // One that names another release cannot carry this one on.
                other ->
                    AddonReconciler.releaseOf(other.getSpec())
                        .map(ReleaseName::toString)
                        .orElse(""),
                Optional.of(SecondCopy.family(resource.getSpec().addonName()))));
    addon = new Once<>(() -> choice.apply(site.get(), claim));
    absence =
        new Once<>(
            () -> new Absence(context.cluster(), resource.lastStatus().clusterNotFoundSince()));
  }

  /** Asks for one right without which the add-on cannot be written. EKS writes a managed one. */
  private void requireRights() {
    AddonSpec spec = resource.getSpec();
    if (spec.managed() != null) {
      return;
    }
    Target target = context.cluster().target().get();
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
              Step cloud = steps.add(context.cluster().cloudStep());
              addon.get().ensure(steps, steps.add(addon.get().held(claim).needs(cloud)));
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
                      steps.add(
                          gone ? absence.get().confirmation() : context.cluster().cloudStep()),
                      gone);
            }));
  }

  @Override
  public String atStake() {
    return resource.claimed() + ", and what the operator made for it";
  }

  @Override
  public String clusterName() {
    return "CoralCluster " + resource.clusterName();
  }

  @Override
  public boolean clusterIsGone() {
    return context.cluster().seemsGone();
  }

  @Override
  public Claim claim() {
    return claim;
  }

  @Override
  public Bursts bursts() {
    return context.bursts();
  }

  @Override
  public AddonStatus status(
      Summary summary, ClaimRecord claimRecord, @Nullable RemovalRecord removal) {
    var outputs = new Outputs(resource.lastStatus());
    addon.known().ifPresent(known -> known.report(outputs));
    return outputs.status(
        summary,
        claimRecord,
        removal,
        resource.getSpec().addonName(),
        absence.known().map(Absence::since).orElse(null));
  }
}
