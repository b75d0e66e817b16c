package io.coraloperator.addon;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.addon.service.CoreService;
import io.coraloperator.api.addon.AddonChart;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.SecondCopy;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Crds;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.Repair;
import io.coraloperator.helm.Revision;
import io.coraloperator.helm.Rollout;
import io.coraloperator.helm.Upgrade;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A core service: its identity in the cloud, and its upstream chart in the cluster. */
public final class ChartAddon implements Addon {
  private final AddonContext context;
  private final CoreService definition;
  private final InstalledService service;
  private final Release release;
  private final ServiceAccess cloud;
  private final ServiceValues values;
  private final AddonChart source;

  ChartAddon(AddonContext context, CoreService definition, Helm helm, List<String> roleSettings) {
    this.context = context;
    this.definition = definition;
    service = new InstalledService(context, definition.upstream(), helm);
    release = service.release;
    cloud = accessOf(service);
    values = new ServiceValues(service, definition, cloud, roleSettings);
    source = requireNonNullElse(context.spec().chart(), new AddonChart(null, null, null, null));
  }

  private static ServiceAccess accessOf(InstalledService service) {
    return service.context.fromCloud(cloud -> cloud.serviceAccess(service));
  }

  @Override
  public void ensure(Steps steps, Step held) {
    steps.add(
        Step.branch(
                "the cluster's API server",
                following -> {
                  cloud.refuseOtherCloudsFields();
                  definition
                      .heldBecause(service)
                      .ifPresentOrElse(
                          note ->
                              following.add(new Step("the Helm release", () -> Finding.fine(note))),
                          () -> install(following, chart()));
                })
            .needs(held));
  }

  private void install(Steps steps, Chart chart) {
    var upgrade = new Upgrade(release, chart, values::complete);

    // Nothing is written until all of these hold.
    Step alone =
        steps.add(Step.check("what is installed already", () -> requireOursOrAbsent(chart)));
    Step valid =
        steps.add(
            Step.check(
                    "the Helm values",
                    () -> {
                      cloud.check();
                      values.complete();
                      release.requireDeclared(values::declares, "their typed fields, spec.values");
                    })
                .needs(alone));
    Step taken = steps.add(release.takeOver().needs(valid));
    Step pulled = steps.add(upgrade.chartStep().needs(taken));

    Step prepared = cloud.prepare(steps, pulled);
    Step namespace = steps.add(context.namespace(service.name.namespace(), Map.of()).needs(pulled));
    Step crds = steps.add(Crds.step(release, chart).needs(prepared));
    Step released = steps.add(upgrade.step().needs(namespace, crds));
    Step repaired = steps.add(new Repair(release, (_, _) -> {}).step().needs(namespace));
    Step bound = cloud.bind(steps, released);
    cloud.retire(
        steps,
        steps.add(
            new Rollout(release, Set.of(service.upstream.workloadKind()))
                .step()
                .needs(bound, repaired)));
  }

  @Override
  public Optional<String> conflictCure() {
    return Optional.of(
        "Delete one of the two. If both name the same release, that removes nothing; else the one that remains installs its own.");
  }

  /** An adopted release stays, and so does the identity that it runs with. */
  @Override
  public void remove(Steps steps, Step after, boolean clusterGone) {
    steps.add(
        Step.branch(
                "the Helm release",
                following -> {
                  if (clusterGone) {
                    cloud.remove(following, after);
                  } else if (stays()) {
                    following.add(
                        new Step(
                            "the Helm release",
                            () ->
                                Finding.fine(
                                    "A release that was not made for this add-on keeps running, with its role.")));
                  } else {
                    cloud.remove(following, following.add(release.removal()));
                  }
                })
            .needs(after));
  }

  private boolean stays() {
    return release
        .current()
        .map(revision -> !revision.createdByOperator() || !isOfThisService(revision))
        // The role is the service's, whichever release runs it.
        .orElseGet(() -> SecondCopy.inAnotherRelease(service));
  }

  @Override
  public void report(AddonOutputs outputs) {
    context
        .cluster()
        .target()
        .known()
        .ifPresent(
            target -> {
              outputs.release = release.record().orElse(null);
              outputs.endpoint = target.access().endpoint();
            });
    release.known().ifPresent(revision -> outputs.version = revision.chartVersion());
    cloud.report(outputs);
  }

  private Chart chart() {
    UpstreamChart upstream = service.upstream;
    Optional<String> installedVersion = release.current().map(Revision::chartVersion);
    return Chart.of(
        requireNonNullElse(source.repository(), upstream.repository()),
        requireNonNullElse(source.name(), upstream.chart()),
        requireNonNullElse(source.version(), installedVersion.orElse(upstream.version())),
        source.pullSecretRef(),
        context.resource().getMetadata().getNamespace(),
        context.run());
  }

  private void requireOursOrAbsent(Chart chart) {
    Optional<Revision> current = release.current();
    if (current.isEmpty()) {
      SecondCopy.refuseRelease(service);
      cloud.refuseManagedCopy();
    } else if (!isOfThisService(current.get())) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s is of the chart %s, not %s. Replace this CoralAddon with one that has another spec.release.name."
              .formatted(service.name, current.get().chartName(), chart.name()));
    } else if (!release.managed()) {
      context.requireAdopt(service.name);
      service.requireSameServiceAccount();
    }
  }

  /** Until a release is marked as this add-on's, its chart has to say what it is for. */
  private boolean isOfThisService(Revision revision) {
    return revision.chartName().equals(source.name())
        || revision.chartName().equals(service.upstream.chart())
        || release.takenOver();
  }
}
