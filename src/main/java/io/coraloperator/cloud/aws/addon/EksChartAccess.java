package io.coraloperator.cloud.aws.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.cluster.EksOptions;
import io.coraloperator.cloud.addon.AccountBinding;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.aws.iam.AccountRoles;
import io.coraloperator.cloud.aws.iam.EksInjection;
import io.coraloperator.cloud.aws.iam.RoleRequest;
import io.coraloperator.cloud.aws.iam.Workload;
import io.coraloperator.cloud.aws.iam.WorkloadRole;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.helm.workload.RestartRule;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Strings;

/**
 * Any chart on EKS: an existing IAM role, by Pod Identity or IRSA. The role itself is never written
 * to.
 */
final class EksChartAccess implements ServiceAccess {
  private static final Pattern ROLE = Pattern.compile("(?i)arn:aws[a-z-]*:iam::[^\\s\"\\\\]*");

  private final AddonContext context;
  private final NamedRole named;
  private final WorkloadRole role;
  private final AccountBinding account;

  /** The role that the pods have, once this reconcile has seen the change through. */
  private Optional<Optional<String>> inUse = Optional.empty();

  private boolean givenOne;

  EksChartAccess(InstalledChart chart) {
    context = chart.context;
    named = new NamedRole(context);
    account = new AccountBinding(chart, EksInjection.ROLE_ANNOTATION, Optional.empty());
    role =
        new WorkloadRole(
            EksAddons.cluster(context),
            new RoleRequest(
                new AccountRoles(
                    context.live(),
                    new Workload(chart.name.namespace(), chart.serviceAccount),
                    context.cluster()::seemsGone),
                context.addonName(),
                List.of(),
                named.localName(),
                Optional.ofNullable(context.spec().roleOrDefault().identity()),
                () -> EksOptions.Identity.POD_IDENTITY,
                Optional.ofNullable(context.resource().lastStatus().roleArn()),
                List.of()));
  }

  @Override
  public void refuseOtherCloudsFields() {
    if (context.spec().roleOrDefault().managedIdentity() != null) {
      throw new Problem(
          Reason.UNSUPPORTED_CLOUD,
          "spec.role.managedIdentity is for AKS, and this cluster is on EKS. Name an IAM role in spec.role.arn.");
    }
  }

  @Override
  public void check() {
    named.check();
  }

  @Override
  public void checkValues(JsonNode values) {
    rolesIn(values)
        .forEach(arn -> EksAddons.cluster(context).get().requireAllowed(arn, "A Helm value"));
  }

  static List<String> rolesIn(JsonNode values) {
    String text = values.toString();
    return Strings.CI.containsAny(text, EksInjection.ROLE_ANNOTATION, EksInjection.ROLE_VARIABLE)
        ? ROLE.matcher(text)
            .results()
            .map(MatchResult::group)
            .filter(arn -> arn.contains(":role/"))
            .toList()
        : List.of();
  }

  @Override
  public Step prepare(Steps steps, Step after) {
    if (named.localName().isEmpty()) {
      return after;
    }
    Step trusted = steps.add(role.trust().needs(after));
    return steps.all("the chart's role", steps.addAll(role.binding(List.of()), trusted));
  }

  @Override
  public Step bind(Steps steps, Step released) {
    return named
        .arn()
        .map(
            arn -> {
              Step annotated =
                  steps.add(
                      new Step(
                              "the role of the service account",
                              () -> account.annotate(arn, Optional.of(arn).filter(_ -> byIrsa())))
                          .needs(released));
              return steps.add(
                  Step.branch(
                          "the role in the chart's pods",
                          following -> account.inPods(following, injection(arn)))
                      .needs(annotated));
            })
        .orElse(released);
  }

  @Override
  public void retire(Steps steps, Step rolledOut) {
    steps.add(
        Step.branch(
                "the former role",
                following -> {
                  if (named.arn().isEmpty() && !hadRole()) {
                    return;
                  }
                  List<Step> inCloud =
                      following.addAll(
                          named.localName().isPresent() ? role.retire() : role.remove(), List.of());
                  Step checked =
                      following.add(
                          Step.check(
                                  "the Pod Identity association",
                                  () -> named.requireNoAssociation(role))
                              .needs(inCloud));
                  Step forgotten =
                      following.add(
                          new Step(
                                  "the service account",
                                  () ->
                                      named.arn().map(account::keepOnly).orElseGet(account::clear))
                              .needs(checked));
                  following.add(
                      new Step(
                              "the record of the role",
                              () ->
                                  named
                                          .arn()
                                          .equals(
                                              Optional.ofNullable(
                                                  context.resource().lastStatus().roleArn()))
                                      ? Finding.FINE
                                      : Finding.needed(
                                          Change.record(
                                              context.addonName(),
                                              () -> inUse = Optional.of(named.arn()))))
                          .needs(forgotten));
                })
            .needs(rolledOut));
  }

  @Override
  public void recall() {
    givenOne = !account.given().isEmpty();
  }

  @Override
  public void remove(Steps steps, Step uninstalled) {
    if (named.arn().isPresent() || givenOne || context.resource().lastStatus().roleArn() != null) {
      steps.addAll(role.remove(), uninstalled);
    }
    if (givenOne) {
      steps.add(new Step("the service account", account::clear).needs(uninstalled));
    }
  }

  @Override
  public void report(AddonOutputs outputs) {
    outputs.roleArn =
        inUse.orElseGet(() -> Optional.ofNullable(outputs.roleArn).or(role::knownArn)).orElse(null);
  }

  private boolean hadRole() {
    return !account.given().isEmpty() || context.resource().lastStatus().roleArn() != null;
  }

  private boolean byIrsa() {
    return named.outside().isPresent() || role.identity() == EksOptions.Identity.IRSA;
  }

  private Restart.Injection injection(String arn) {
    if (byIrsa()) {
      return EksInjection.byIrsa(role, arn);
    }
    // A pod shows no sign of which role its association gave it.
    Restart.Injection associated = EksInjection.of(role);
    return account.given().size() > 1 ? associated.under(RestartRule.ONCE) : associated;
  }
}
