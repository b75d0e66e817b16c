package io.coraloperator.addon;

import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.Revision;
import io.coraloperator.helm.Upgrade;
import io.coraloperator.helm.drift.LeftAlone;
import io.coraloperator.helm.drift.Repair;
import io.coraloperator.helm.workload.Rollout;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An add-on with a chart: its identity in the cloud, and its release in the cluster. */
final class ChartAddon implements Addon {
  private final DeclaredChart declared;
  private final AddonContext context;
  private final Release release;
  private final ServiceAccess cloud;

  ChartAddon(DeclaredChart declared) {
    this.declared = declared;
    context = declared.installed().context;
    release = declared.installed().release;
    cloud = declared.cloud();
  }

  @Override
  public void ensure(Steps steps, Step held) {
    steps.add(
        Step.branch(
                "the cluster's API server",
                following -> {
                  cloud.refuseOtherCloudsFields();
                  declared
                      .heldBecause()
                      .ifPresentOrElse(
                          note -> following.add(Step.leftToOthers("the Helm release", note)),
                          () -> install(following, declared.chart()));
                })
            .needs(held));
  }

  private void install(Steps steps, Chart chart) {
    var repair =
        new Repair(
            release,
            new LeftAlone(
                context.live(), context.spec().ignoreDrift(), LeftAlone.RunTimeWrites.NONE));
    var upgrade = new Upgrade(release, chart, declared.values(), repair);

    // Nothing is written until this holds.
    Step ours =
        steps.add(Step.check("what is installed already", () -> requireOursOrAbsent(chart)));
    Step taken = steps.add(release.takeOver().needs(ours));
    steps.add(Step.check("the release's objects", repair::readAhead).needs(taken));

    // A mistake in an edit holds up the upgrade, and no repair.
    Step valid = steps.add(Step.check("the Helm values", this::checkManifest).needs(ours));
    Step pulled = steps.add(upgrade.chartStep().needs(taken, valid));
    Step prepared = cloud.prepare(steps, pulled);
    Step namespace =
        steps.add(context.namespace(release.name().namespace(), Map.of()).needs(pulled));
    Step crds = steps.add(upgrade.crdStep().needs(prepared));
    Step released = steps.add(upgrade.step().needs(namespace, crds));
    steps.add(repair.step().needs(taken));
    Step bound = cloud.bind(steps, released);
    Step rolledOut = steps.add(new Rollout(release).step().needs(taken));
    cloud.retire(steps, steps.all("the rollout", List.of(bound, rolledOut)));
  }

  @Override
  public boolean isInstalled() {
    return release.current().isPresent();
  }

  @Override
  public Optional<GatedValues> values() {
    return Optional.of(declared.values().sources());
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
                    cloud.recall();
                    cloud.remove(following, following.add(release.removal()));
                  }
                })
            .needs(after));
  }

  private boolean stays() {
    return release
        .current()
        .map(
            revision ->
                !revision.createdByOperator()
                    || otherPurpose().isPresent()
                    || !isOfThisAddon(revision))
        // The role is the service's, whichever release runs it.
        .orElseGet(declared::runsElsewhere);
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
    release
        .known()
        .filter(Revision::deployed)
        .ifPresent(revision -> outputs.version = revision.chartVersion());
    cloud.report(outputs);
  }

  private void checkManifest() {
    cloud.check();
    declared.values().check();
  }

  private void requireOursOrAbsent(Chart chart) {
    Optional<Revision> current = release.current();
    if (current.isEmpty()) {
      declared.checkInstall();
      return;
    }
    if (!isOfThisAddon(current.get())) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s is of the chart %s, not %s. Replace this CoralAddon with one that has another spec.release.name."
              .formatted(release.name(), current.get().chartName(), chart.name()));
    }
    if (otherPurpose().filter(this::isInUse).isPresent()) {
      throw new Problem(
          Reason.ALREADY_CLAIMED,
          "%s is managed as %s. Delete that resource with deletionPolicy Orphan, and then set spec.adopt here."
              .formatted(release.name(), otherPurpose().orElseThrow()));
    }
    if (!release.managed() || otherPurpose().isPresent()) {
      context.requireAdopt(release.name());
      declared.checkTakeOver();
      checkManifest();
    }
    release.requireDeclared(
        declared::declares,
        context.spec().helm() == null ? "their typed fields, spec.values" : "spec.values");
  }

  /** A service and spec.helm have separate claims, and can name one release. */
  private Optional<String> otherPurpose() {
    return release.mark(Mark.PURPOSE).filter(purpose -> !purpose.equals(context.addonName()));
  }

  private boolean isInUse(String purpose) {
    return purpose.equals(Mark.AGENT)
        || context.parts(CoralAddon.class).stream()
            .anyMatch(
                other ->
                    other.getSpec().addonName().equals(purpose)
                        && AddonReconciler.releaseOf(other.getSpec())
                            .equals(Optional.of(release.name())));
  }

  /** Until a release is marked as this add-on's, its chart has to say what it is for. */
  private boolean isOfThisAddon(Revision revision) {
    return declared.answersTo(revision.chartName()) || release.takenOver();
  }
}
