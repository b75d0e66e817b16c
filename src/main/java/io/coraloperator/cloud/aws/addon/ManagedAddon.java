package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.AddonStatus;
import io.coraloperator.api.addon.ManagedAddonSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.aws.EksUpdate;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** An add-on that EKS manages. */
final class ManagedAddon implements Addon {
  /** A cluster does not work without these, so they outlive their manifests. */
  private static final Set<String> ESSENTIAL =
      Set.of("coredns", "vpc-cni", "kube-proxy", "eks-pod-identity-agent");

  private static final Set<String> BUSY = Set.of("CREATING", "UPDATING", "DELETING");
  private static final String TRY_AGAIN =
      "Correct the cause or the spec, or set the annotation %s to try again."
          .formatted(Api.RECONCILE_AT);

  private final AddonContext context;
  private final ManagedAddonSpec spec;
  private final ClusterId.Eks cluster;
  private final Lazy<EksAddon> api;
  private final Lazy<Optional<EksAddon.Live>> live;
  private final Lazy<ManagedSettings> settings;
  private final Lazy<EksAddon.Settings> wanted;
  private final Lazy<RecommendedRole> recommended;
  private Optional<AddonStatus.Request> lastRequest;
  private boolean ownRoleGone;

  ManagedAddon(AddonContext context, ManagedAddonSpec spec) {
    this.context = context;
    this.spec = spec;
    cluster = EksAddons.clusterId(context);
    api = new Lazy<>(() -> new EksAddon(EksAddons.cluster(context).get(), spec.name()));
    live = new Lazy<>(() -> api.get().describe());
    settings = new Lazy<>(() -> new ManagedSettings(context, spec, api.get(), live.get()));
    recommended =
        new Lazy<>(() -> new RecommendedRole(EksAddons.cluster(context).get(), spec, api.get()));
    wanted = new Lazy<>(() -> settings.get().wanted(recommended.get()));
    lastRequest = Optional.ofNullable(context.resource().lastStatus().lastRequest());
  }

  @Override
  public void ensure(Steps steps, Step held) {
    Step valid = steps.add(Step.check("the add-on's settings", this::requireValid).needs(held));
    Step agent =
        steps.add(
            new Step(
                    "the Pod Identity add-on",
                    () ->
                        wanted.get().podRoles().isEmpty()
                            ? Finding.FINE
                            : EksAddon.podIdentityAgent(EksAddons.cluster(context).get()))
                .needs(valid));
    Step role =
        steps.add(
            new Step(
                    "the add-on's IAM role",
                    () ->
                        keepsOwnRole()
                            ? recommended.get().ensure(wanted.get().version())
                            : Finding.FINE)
                .needs(valid));
    Step addon =
        steps.add(
            new Step("the EKS add-on", () -> live.get().map(this::observe).orElseGet(this::create))
                .owning()
                .needs(agent, role));
    steps.add(
        new Step("the add-on's former IAM role", () -> usesOwnRole() ? Finding.FINE : roleRemoval())
            .needs(addon));
  }

  @Override
  public void remove(Steps steps, Step after, boolean clusterGone) {
    Step gone =
        clusterGone
            ? after
            : steps.add(
                new Step("the EKS add-on", () -> live.get().map(this::removal).orElse(Finding.FINE))
                    .needs(after));
    steps.add(
        new Step(
                "the add-on's IAM role",
                () ->
                    (!clusterGone && live.get().filter(this::stays).isPresent())
                        ? Finding.FINE
                        : roleRemoval())
            .needs(gone));
  }

  @Override
  public boolean isInstalled() {
    return live.get().isPresent();
  }

  @Override
  public Optional<String> floatingVersion() {
    if (!List.of("default", "latest").contains(String.valueOf(spec.version()))) {
      return Optional.empty();
    }
    // The steps report a failure, which is no change.
    return Read.of(wanted) instanceof Read.Found(EksAddon.Settings found)
        ? Optional.of(found.version())
        : Optional.ofNullable(context.resource().lastStatus().resolvedVersion());
  }

  @Override
  public void report(AddonOutputs outputs) {
    outputs.lastRequest = lastRequest.orElse(null);
    wanted.known().ifPresent(known -> outputs.resolvedVersion = known.version());
    live.known()
        .ifPresent(
            known -> {
              Optional<EksAddon.Settings> now = known.map(EksAddon.Live::settings);
              outputs.version = now.map(EksAddon.Settings::version).orElse(null);
              // The operator's own role shows until it is deleted, so that it is not forgotten.
              if (ownRoleGone
                  || recommended
                      .known()
                      .filter(own -> own.role.arn().equals(outputs.roleArn))
                      .isEmpty()) {
                outputs.roleArn =
                    now.flatMap(
                            found ->
                                found.podRoles().values().stream().findFirst().or(found::irsaRole))
                        .orElse(null);
              }
            });
  }

  private void requireValid() {
    if (live.get().filter(found -> !found.madeByOperator()).isPresent()) {
      context.requireAdopt("The " + api.get());
    }
    if (live.get().isEmpty()) {
      ManagedTwins.refuseManaged(context, wanted.get().configuration());
    }
    if (!changes().isEmpty()) {
      settings.get().check(wanted.get().configuration());
      live.get()
          .map(EksAddon.Live::settings)
          .filter(
              found ->
                  context.spec().roleOrDefault().arn() == null && recommended.get().isIn(found))
          .ifPresent(found -> recommended.get().requireKept(found, wanted.get().version()));
    }
  }

  private Finding create() {
    return Finding.needed(
            Change.create(
                api.get().toString(),
                changes(),
                () -> {
                  recommended
                      .get()
                      .role
                      .passing(() -> api.get().create(wanted.get(), spec.resolveConflicts()));
                  lastRequest = Optional.of(new AddonStatus.Request(fingerprint(), null));
                }))
        .then(waiting("CREATING").after(Duration.ZERO));
  }

  private Finding observe(EksAddon.Live found) {
    if (BUSY.contains(found.status())) {
      return waiting(found.status());
    }
    // EKS can show the add-on as it was for a moment after it has accepted an update.
    Optional<EksUpdate> update =
        lastRequest.map(AddonStatus.Request::updateId).flatMap(api.get()::describeUpdate);
    if (update.filter(EksUpdate::running).isPresent()) {
      return waiting("UPDATING");
    }
    // With no request on record, a failure that EKS shows may be the operator's own.
    boolean tried =
        lastRequest
            .map(
                request ->
                    context.run().holdsChange() || request.fingerprint().equals(fingerprint()))
            .orElseGet(() -> !context.resource().newlyAsked());
    if (found.status().equals("CREATE_FAILED")) {
      if (found.madeByOperator() && found.metSilentWebhook()) {
        return Finding.needed(api.get().delete(found)).then(webhookWait(found));
      }
      if (tried || !found.madeByOperator()) {
        throw unhealthy(
            found,
            found.madeByOperator()
                ? TRY_AGAIN
                : "Delete the add-on, which the operator then creates again.");
      }
      // EKS updates no such add-on.
      return delete(found);
    }
    if (!changes().isEmpty() || found.status().equals("UPDATE_FAILED")) {
      Optional<String> failure =
          update
              .flatMap(EksUpdate::failure)
              .or(
                  () ->
                      Optional.of("It is UPDATE_FAILED.")
                          .filter(_ -> update.isEmpty() && found.status().equals("UPDATE_FAILED")));
      if (tried && failure.isPresent() && !found.metSilentWebhook()) {
        throw new Problem(
            Reason.CLOUD_REJECTED,
            StringUtils.normalizeSpace(
                "The update of the %s failed. %s %s %s"
                    .formatted(api.get(), failure.get(), found.issues(), TRY_AGAIN)));
      }
      return Finding.needed(
              Change.update(
                  api.get().toString(),
                  changes(),
                  () ->
                      recommended
                          .get()
                          .role
                          .passing(
                              () ->
                                  lastRequest =
                                      Optional.of(
                                          new AddonStatus.Request(
                                              fingerprint(),
                                              api.get()
                                                  .update(
                                                      found.settings(),
                                                      wanted.get(),
                                                      spec.resolveConflicts()))))))
          .then(found.metSilentWebhook() ? webhookWait(found) : waiting("UPDATING"));
    }
    if (!found.status().equals("ACTIVE")) {
      throw unhealthy(found, "Cure that in the cluster; the operator keeps checking.");
    }
    lastRequest = Optional.empty();
    return Finding.fine((found.issues() + " " + recommended.get().lackIn(found)).strip());
  }

  private boolean stays(EksAddon.Live found) {
    return ESSENTIAL.contains(spec.name()) || !found.madeByOperator();
  }

  /** A manifest may also name that role, and it is then used as it is. */
  private boolean keepsOwnRole() {
    return context.spec().roleOrDefault().arn() == null
        && usesOwnRole()
        && !recommended.get().podRoles(wanted.get().version()).isEmpty();
  }

  private boolean usesOwnRole() {
    return recommended.get().isIn(wanted.get());
  }

  /** IAM is asked only where there is a sign that such a role may exist. */
  private Finding roleRemoval() {
    RecommendedRole own = recommended.get();
    boolean mayExist =
        own.role.arn().equals(context.resource().lastStatus().roleArn())
            || (own.isOffered()
                && (context.resource().isMarkedForDeletion() || context.resource().newlyAsked()));
    if (!mayExist) {
      return Finding.FINE;
    }
    return own.role
        .removal()
        .then(Finding.needed(Change.record(own.role.arn(), () -> ownRoleGone = true)));
  }

  private Finding removal(EksAddon.Live found) {
    if (stays(found)) {
      return Finding.fine("The %s keeps running.".formatted(api.get()));
    }
    return BUSY.contains(found.status()) ? waiting(found.status()) : delete(found);
  }

  private Finding delete(EksAddon.Live found) {
    return Finding.needed(api.get().delete(found)).then(waiting("DELETING"));
  }

  private List<FieldChange> changes() {
    return settings.get().changes(wanted.get());
  }

  private String fingerprint() {
    return Text.fingerprint(
        List.of(
                cluster,
                wanted.get().version(),
                context.resource().getMetadata().getGeneration(),
                context.resource().annotation(Api.RECONCILE_AT))
            .toString(),
        12);
  }

  private Finding.Waiting waiting(String status) {
    return Finding.waiting("The %s is %s.".formatted(api.get(), status));
  }

  private Finding.Waiting webhookWait(EksAddon.Live found) {
    return Finding.waiting(
        "The %s met an admission webhook that is not answering, and is tried again. %s"
            .formatted(api.get(), found.issues()));
  }

  private Problem unhealthy(EksAddon.Live found, String cure) {
    return new Problem(
        Reason.ADDON_UNHEALTHY,
        StringUtils.normalizeSpace(
            "The %s is %s. %s %s".formatted(api.get(), found.status(), found.issues(), cure)));
  }
}
