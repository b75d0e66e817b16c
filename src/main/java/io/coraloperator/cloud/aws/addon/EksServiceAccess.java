package io.coraloperator.cloud.aws.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.api.addon.FargateSpec;
import io.coraloperator.api.addon.PodOptions;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.aws.iam.AccountRoles;
import io.coraloperator.cloud.aws.iam.EksInjection;
import io.coraloperator.cloud.aws.iam.IamRole;
import io.coraloperator.cloud.aws.iam.OwnPolicy;
import io.coraloperator.cloud.aws.iam.RoleRequest;
import io.coraloperator.cloud.aws.iam.Workload;
import io.coraloperator.cloud.aws.iam.WorkloadRole;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A service on EKS: its IAM role, its log group if it has one, and its Fargate profile. */
final class EksServiceAccess implements ServiceAccess {

  private static final PodOptions.NodeRequirement NOT_ON_FARGATE =
      new PodOptions.NodeRequirement("eks.amazonaws.com/compute-type", "NotIn", List.of("fargate"));

  private final InstalledService service;
  private final AddonContext context;
  private final EksService definition;
  private final OwnPolicy policy;
  private final WorkloadRole role;
  private final NamedRole named;
  private final Optional<String> outside;

  private final boolean managedPolicy;
  private boolean outsideRoleInUse;

  EksServiceAccess(InstalledService service, EksService definition) {
    this.service = service;
    this.definition = definition;
    context = service.context;
    ClusterId.Eks id = EksAddons.clusterId(context);
    AddonRole spec = context.spec().roleOrDefault();
    policy = new OwnPolicy(EksAddons.cluster(context), id, context.addonName());
    named = new NamedRole(context);
    outside = named.outside();
    managedPolicy = spec.policy() == AddonRole.Policy.MANAGED;
    role =
        new WorkloadRole(
            EksAddons.cluster(context),
            new RoleRequest(
                new AccountRoles(
                    context.live(),
                    new Workload(service.name.namespace(), service.serviceAccount),
                    context.cluster()::seemsGone),
                context.addonName(),
                List.of(policy.name()),
                named.localName(),
                context.spec().fargate() == null
                    ? Optional.ofNullable(spec.identity())
                    : Optional.of(EksOptions.Identity.IRSA),
                () -> EksOptions.Identity.POD_IDENTITY,
                Optional.ofNullable(context.resource().lastStatus().roleArn()),
                managedPolicy
                    ? List.of()
                    : List.of(
                        new RoleRequest.InlinePolicy(
                            policy.name(), _ -> definition.rights(), _ -> false))));
  }

  /** A role of the cluster's own AWS account that a manifest names in {@code field}. */
  static IamRole existingRole(AddonContext context, OwnPolicy policy, String arn, String field) {
    EksAddons.cluster(context).get().requireAllowed(arn, field);
    return policy
        .existingRole(arn)
        .orElseThrow(
            () ->
                new Problem(
                    Reason.INVALID_SPEC,
                    "%s names the role %s, which the cluster's AWS account does not have. Create it, or correct the ARN."
                        .formatted(field, arn)));
  }

  @Override
  public void refuseOtherCloudsFields() {
    definition.refuseOtherCloudsFields();
  }

  @Override
  public void refuseManagedCopy() {
    ManagedTwins.refuseRelease(context);
  }

  @Override
  public boolean accountHasNamedRole() {
    return named.arn().isPresent()
        && named.arn().equals(service.serviceAccountAnnotation(EksInjection.ROLE_ANNOTATION));
  }

  @Override
  public void check() {
    named.check();
    FargateSpec fargate = context.spec().fargate();
    if (fargate != null) {
      EksAddons.cluster(context)
          .get()
          .requireAllowed(fargate.executionRoleArn(), "spec.fargate.executionRoleArn");
    }
  }

  @Override
  public void values(JsonBuilder values) {
    definition.values(values);
    irsaRole()
        .ifPresent(
            arn ->
                values.set(
                    service.upstream.serviceAccountValues() + ".annotations",
                    Map.of(EksInjection.ROLE_ANNOTATION, arn)));
    if (context.spec().fargate() != null) {
      // A profile takes only new pods, and this brings new ones.
      values.set(service.upstream.podAnnotationValues(), Map.of(Api.GROUP + "/runs-on", "fargate"));
    }
  }

  /** A DaemonSet's pod for a Fargate node would stay Pending, and its rollout never end. */
  @Override
  public List<PodOptions.NodeRequirement> nodeRequirements() {
    JsonNode term = Yaml.JSON.valueToTree(NOT_ON_FARGATE);
    return !fitsFargate()
            && service.takesNewDefault(
                values -> values.path("affinity").findParents("key").contains(term))
        ? List.of(NOT_ON_FARGATE)
        : List.of();
  }

  @Override
  public Step prepare(Steps steps, Step after) {
    Step first =
        steps.all(
            "what the service writes to",
            Stream.concat(
                    Stream.of(after), steps.addAll(definition.prerequisites(), after).stream())
                .toList());
    List<Step> needed = new ArrayList<>(List.of(first));
    if (outside.isEmpty()) {
      needed.addAll(grant(steps, first));
    } else if (context.spec().fargate() != null) {
      needed.addAll(steps.addAll(role.remove(), first));
    }
    if (fitsFargate()) {
      needed.add(steps.add(new Step("the Fargate profile", this::profile).needs(first)));
    }
    Step prepared = steps.all("the service's identity", needed);
    // A pod on Fargate cannot use an association, so a rollout would never get past one.
    return context.spec().fargate() == null || outside.isPresent()
        ? prepared
        : steps.add(role.unbinding().needs(prepared));
  }

  @Override
  public Step bind(Steps steps, Step released) {
    return steps.add(
        new Step(
                "the role in the service's pods",
                () -> {
                  outsideRoleInUse =
                      outside.isPresent()
                          && outside.equals(
                              service.serviceAccountAnnotation(EksInjection.ROLE_ANNOTATION));
                  return service.workloads().stream()
                      .findFirst()
                      .map(
                          workload ->
                              new Restart(service.release, workload).forIdentity(injection()))
                      .orElse(Finding.FINE);
                })
            .needs(released));
  }

  @Override
  public void retire(Steps steps, Step rolledOut) {
    if (outside.isEmpty()) {
      steps.addAll(role.retire(), rolledOut);
    } else {
      Step unbound =
          Step.check("the Pod Identity association", () -> named.requireNoAssociation(role));
      bind(steps, steps.add(unbound.needs(steps.addAll(role.remove(), rolledOut))));
    }
    if (!managedPolicy) {
      steps.add(policy.removal().needs(rolledOut));
    }
  }

  @Override
  public void remove(Steps steps, Step uninstalled) {
    steps.add(policy.removal().needs(steps.addAll(role.remove(), uninstalled)));
    if (fitsFargate()) {
      steps.add(new Step("the Fargate profile", () -> profiles().removal()).needs(uninstalled));
    }
  }

  @Override
  public void report(AddonOutputs outputs) {
    outside
        .filter(_ -> outsideRoleInUse)
        .or(role::knownArn)
        .ifPresent(arn -> outputs.roleArn = arn);
  }

  /** The new form of the policy is in place before the other form goes. */
  private List<Step> grant(Steps steps, Step after) {
    Step trust = steps.add(role.trust().needs(after));
    Step granted = steps.add(new Step("the IAM policy", this::policyOfRole).needs(trust));
    Step only =
        steps.add(
            role.otherPolicies(managedPolicy ? List.of(policy.arn()) : List.of()).needs(granted));
    return Stream.concat(Stream.of(only), steps.addAll(role.binding(List.of()), trust).stream())
        .toList();
  }

  private Finding policyOfRole() {
    if (role.role().ownership() == Ownership.FOREIGN) {
      return Finding.fine("%s is used as it is.".formatted(role.role()));
    }
    return Finding.needed(
        managedPolicy
            ? Stream.concat(
                    policy.define(definition.rights()).stream(),
                    policy.attachTo(role.role()).stream())
                .toList()
            : policy.inlineIn(role.role(), definition.rights()));
  }

  private Restart.Injection injection() {
    return outside
        .map(arn -> EksInjection.byIrsa(role, arn))
        .orElseGet(() -> EksInjection.of(role));
  }

  private Optional<String> irsaRole() {
    return outside.or(
        () ->
            role.identity() == EksOptions.Identity.IRSA
                ? Optional.of(role.role().arn())
                : Optional.empty());
  }

  /** Fargate runs no DaemonSet. */
  private boolean fitsFargate() {
    return service.upstream.workload() == Deployment.class;
  }

  private Finding profile() {
    FargateSpec spec = context.spec().fargate();
    return spec == null
        ? profiles().removal()
        : profiles()
            .ensure(
                spec,
                service.name.namespace(),
                Map.of("app.kubernetes.io/instance", service.name.name()));
  }

  private FargateProfiles profiles() {
    return new FargateProfiles(EksAddons.cluster(context).get(), context.addonName());
  }
}
