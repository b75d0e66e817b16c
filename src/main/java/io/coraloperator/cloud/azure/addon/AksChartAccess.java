package io.coraloperator.cloud.azure.addon;

import static java.util.Objects.requireNonNull;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.AddonRole;
import io.coraloperator.cloud.addon.AccountBinding;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.AddonOutputs;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.azure.AksCluster;
import io.coraloperator.cloud.azure.ManagedCluster;
import io.coraloperator.cloud.azure.agent.AksIdentity;
import io.coraloperator.cloud.azure.identity.FederatedCredential;
import io.coraloperator.cloud.azure.identity.ManagedIdentities;
import io.coraloperator.cloud.azure.identity.ManagedIdentity;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.helm.workload.RestartRule;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.support.Text;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Any chart on AKS: an existing managed identity, which gets one federated credential and no other
 * write.
 */
public final class AksChartAccess implements ServiceAccess {
  private static final Pattern ID = Pattern.compile(AddonRole.MANAGED_IDENTITY);

  private final InstalledChart chart;
  private final AddonContext context;
  private final Supplier<AksCluster> azure;
  private final AccountBinding account;
  private final Optional<String> declared;
  private final Lazy<ManagedIdentity> identity = new Lazy<>(this::find);

  /** The identity that status names: the one with the newest credential. */
  private Optional<String> latest;

  private List<String> given = List.of();

  public AksChartAccess(InstalledChart chart) {
    this.chart = chart;
    context = chart.context;
    azure = context.cluster().inCloud(AksCluster.class);
    account =
        new AccountBinding(
            chart, AksIdentity.CLIENT_ANNOTATION, Optional.of("azure.workload.identity/use"));
    declared =
        Optional.ofNullable(context.spec().roleOrDefault().managedIdentity())
            .map(id -> id.toLowerCase(Locale.ROOT));
    latest = Optional.ofNullable(context.resource().lastStatus().managedIdentity());
  }

  @Override
  public void refuseOtherCloudsFields() {
    if (context.spec().roleOrDefault().arn() != null) {
      throw new Problem(
          Reason.UNSUPPORTED_CLOUD,
          "spec.role.arn is for EKS, and this cluster is on AKS. Name a managed identity in spec.role.managedIdentity.");
    }
  }

  @Override
  public void check() {
    declared.ifPresent(
        id -> {
          if (!azure.get().account().allowsIdentity(id)) {
            throw new Problem(
                Reason.ROLE_NOT_ALLOWED,
                "spec.role.managedIdentity names %s, which CoralAccount %s does not allow. Its owner can add it to spec.allowedIdentities."
                    .formatted(id, context.cluster().resource().getSpec().accountRef().name()));
          }
          ManagedCluster cluster = azure.get().facts();
          if (cluster.issuer() == null || !cluster.workloadIdentity()) {
            throw new Problem(
                Reason.WORKLOAD_IDENTITY_DISABLED,
                "The cluster's workload identity is off. Run az aks update --subscription %s --resource-group %s --name %s --enable-oidc-issuer --enable-workload-identity."
                    .formatted(
                        cluster.id().subscription(),
                        cluster.id().resourceGroup(),
                        cluster.id().name()));
          }
          var _ = identity.get();
        });
  }

  @Override
  public Step prepare(Steps steps, Step after) {
    // Status is about to forget it, and no pod has ever had it.
    Step unused =
        steps.add(
            new Step(
                    "the former federated credential",
                    () ->
                        withdraw(
                            latest.stream()
                                .filter(
                                    id ->
                                        !declared.equals(Optional.of(id))
                                            && !account.given().contains(id))))
                .needs(after));
    Step noted =
        steps.add(
            new Step(
                    "the record of the managed identity",
                    () ->
                        latest.equals(declared)
                            ? Finding.FINE
                            : Finding.needed(
                                Change.record(chart.serviceAccount, () -> latest = declared)))
                .needs(unused));
    return declared
        .map(
            id ->
                steps.add(
                    new Step("the federated credential", () -> credential(id))
                        .owning()
                        .needs(noted)))
        .orElse(noted);
  }

  @Override
  public Step bind(Steps steps, Step released) {
    return declared
        .map(
            id -> {
              Step annotated =
                  steps.add(
                      new Step(
                              "the identity of the service account",
                              () -> account.annotate(id, Optional.of(identity.get().clientId())))
                          .needs(released));
              return steps.add(
                  Step.branch(
                          "the identity in the chart's pods",
                          following ->
                              account.inPods(
                                  following,
                                  new Restart.Injection(
                                      "AZURE_CLIENT_ID",
                                      identity.get().clientId(),
                                      true,
                                      Instant.EPOCH,
                                      RestartRule.IF_LACKING)))
                      .needs(annotated));
            })
        .orElse(released);
  }

  @Override
  public void retire(Steps steps, Step rolledOut) {
    Step withdrawn =
        steps.add(
            new Step(
                    "the former federated credentials",
                    () ->
                        withdraw(
                            account.given().stream()
                                .filter(id -> !declared.equals(Optional.of(id)))))
                .needs(rolledOut));
    steps.add(
        new Step(
                "the service account",
                () -> declared.map(account::keepOnly).orElseGet(account::clear))
            .needs(withdrawn));
  }

  @Override
  public void recall() {
    given = account.given();
  }

  @Override
  public void remove(Steps steps, Step uninstalled) {
    Stream<String> allowed =
        declared.stream().filter(id -> azure.get().account().allowsIdentity(id));
    List<String> all =
        Stream.of(allowed, latest.stream(), given.stream()).flatMap(ids -> ids).distinct().toList();
    Step withdrawn =
        steps.add(
            new Step("the federated credential", () -> withdraw(all.stream())).needs(uninstalled));
    if (!given.isEmpty()) {
      steps.add(new Step("the service account", account::clear).needs(withdrawn));
    }
  }

  @Override
  public void report(AddonOutputs outputs) {
    outputs.managedIdentity = latest.orElse(null);
  }

  /**
   * Azure allows one credential for an issuer and a subject, so somebody else's is used as it is.
   */
  private Finding credential(String id) {
    Place place = Place.of(id).orElseThrow();
    var wanted =
        FederatedCredential.forWorkload(
            credentialName(),
            requireNonNull(azure.get().facts().issuer()),
            "system:serviceaccount:%s:%s".formatted(chart.name.namespace(), chart.serviceAccount));
    List<FederatedCredential> live = api(place).credentials(place.name());
    if (live.stream().anyMatch(wanted::trustsAs)) {
      return Finding.FINE;
    }
    live.stream()
        .filter(other -> other.isAbout(wanted) && !isOwn(other))
        .findFirst()
        .ifPresent(
            other -> {
              throw new Problem(
                  Reason.FOREIGN_OBJECT,
                  "The federated credential %s/%s is for this service account, but its audience is not %s. Correct it where it was made."
                      .formatted(place.name(), other.name(), wanted.audiences().getFirst()));
            });
    return Finding.needed(
        new Change(
            live.stream().anyMatch(this::isOwn) ? Change.Action.UPDATE : Change.Action.CREATE,
            label(place),
            List.of(
                FieldChange.set("issuer", wanted.issuer()),
                FieldChange.set("subject", wanted.subject())),
            () -> api(place).putCredential(place.name(), wanted)));
  }

  private Finding withdraw(Stream<String> identities) {
    return Finding.needed(
        identities
            .flatMap(id -> Place.of(id).stream())
            .filter(place -> api(place).credentials(place.name()).stream().anyMatch(this::isOwn))
            .map(
                place ->
                    Change.delete(
                        label(place),
                        () -> api(place).deleteCredential(place.name(), credentialName())))
            .toList());
  }

  private ManagedIdentity find() {
    Place place = declared.flatMap(Place::of).orElseThrow();
    return api(place)
        .find(place.name())
        .orElseThrow(
            () ->
                new Problem(
                    Reason.INVALID_SPEC,
                    "spec.role.managedIdentity names %s, which Azure does not have. Create it, or correct the id."
                        .formatted(declared.orElseThrow())));
  }

  private boolean isOwn(FederatedCredential credential) {
    return credential.name().equalsIgnoreCase(credentialName());
  }

  /** A credential has no tags, so its name says whose it is. */
  private String credentialName() {
    return Api.OPERATOR
        + "-"
        + Text.fingerprint(context.clusterId().orElseThrow().key() + " " + chart.name, 16);
  }

  private String label(Place place) {
    return "Federated credential " + place.name() + "/" + credentialName();
  }

  private ManagedIdentities api(Place place) {
    return azure.get().identities(place.subscription(), place.group());
  }

  private record Place(String subscription, String group, String name) {
    static Optional<Place> of(String id) {
      return Optional.of(ID.matcher(id))
          .filter(Matcher::matches)
          .map(parts -> new Place(parts.group(1), parts.group(2), parts.group(3)));
    }
  }
}
