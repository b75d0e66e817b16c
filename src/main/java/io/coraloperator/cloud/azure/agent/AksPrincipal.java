package io.coraloperator.cloud.azure.agent;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.ClusterTag;
import io.coraloperator.cloud.OwnerTags;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.azure.ManagedCluster;
import io.coraloperator.cloud.azure.identity.FederatedCredential;
import io.coraloperator.cloud.azure.identity.ManagedIdentities;
import io.coraloperator.cloud.azure.identity.ManagedIdentity;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How the agent signs in: the cluster's issuer, the managed identity and its federated credential.
 */
final class AksPrincipal {
  private static final String CREDENTIAL = VendorNames.AGENT;

  private static final String ISSUER_EFFECT =
      "restarts the API server, which can be down meanwhile, and cannot be undone";
  private final AksView view;
  private final Lazy<List<FederatedCredential>> credentials = new Lazy<>(this::listCredentials);

  AksPrincipal(AksView view) {
    this.view = view;
  }

  void requireUsable() {
    if (view.identity.get().isEmpty() && view.situation.adoptedAgent().getAsBoolean()) {
      view.situation
          .live()
          .get(ServiceAccount.class, VendorNames.AGENT, VendorNames.AGENT)
          .map(account -> account.getMetadata().getAnnotations().get(AksIdentity.CLIENT_ANNOTATION))
          .filter(clientId -> !clientId.equalsIgnoreCase(view.remembered().clientId()))
          .ifPresent(
              clientId -> {
                throw new Problem(
                    Reason.FOREIGN_OBJECT,
                    "The agent runs as the client %s, which is not the managed identity %s. To move it to a new identity, remove the annotation %s from its service account; then revoke the old identity's rights yourself."
                        .formatted(clientId, name(), AksIdentity.CLIENT_ANNOTATION));
              });
    }
    if (view.identityIs(Ownership.FOREIGN)) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The managed identity %s in resource group %s is not tagged for this cluster, so it is left alone. If the agent should use it, tag it %s=%s; otherwise delete it."
              .formatted(
                  name(),
                  view.id.resourceGroup(),
                  VendorNames.CLUSTER_TAG,
                  ClusterTag.of(view.id)));
    }
  }

  Finding workloadIdentity() {
    ManagedCluster cluster = view.azure().facts();
    Finding underWay = Finding.waiting("Waiting for AKS to turn on workload identity.");
    var off = new ArrayList<FieldChange>();
    if (cluster.issuer() == null) {
      off.add(
          FieldChange.of("oidcIssuerProfile.enabled", false, "true (%s)".formatted(ISSUER_EFFECT)));
    }
    if (!cluster.workloadIdentity()) {
      off.add(FieldChange.of("securityProfile.workloadIdentity.enabled", false, true));
    }
    if (!view.options.enableWorkloadIdentity()) {
      if (off.isEmpty()) {
        return Finding.FINE;
      }
      throw new Problem(
          Reason.WORKLOAD_IDENTITY_DISABLED,
          "The cluster's %s is off. Run az aks update --subscription %s --resource-group %s --name %s --enable-oidc-issuer --enable-workload-identity, or set spec.aks.enableWorkloadIdentity: true.%s"
              .formatted(
                  cluster.issuer() == null ? "OIDC issuer" : "workload identity",
                  view.id.subscription(),
                  view.id.resourceGroup(),
                  view.id.name(),
                  cluster.issuer() == null ? " Turning the issuer on " + ISSUER_EFFECT + "." : ""));
    }
    if (off.isEmpty()) {
      // AKS reports the setting before its webhook runs, and a pod made then gets no identity.
      return cluster.busy() && view.agent().isEmpty() ? underWay : Finding.FINE;
    }
    return cluster.busy()
        ? underWay
        : Finding.needed(
                Change.update(
                    "AKS cluster " + cluster.id().name(),
                    off,
                    view.azure().api()::enableWorkloadIdentity))
            .then(underWay);
  }

  Finding identity() {
    if (view.adopted()) {
      return Finding.FINE;
    }
    if (view.agent().isPresent()) {
      return Finding.needed(retag());
    }
    Map<String, String> tags = ownTags();
    var fields = new ArrayList<>(FieldChange.between("tags.", Map.of(), tags));
    String location = view.azure().facts().location();
    fields.addFirst(FieldChange.set("location", location));
    return Finding.needed(
        Change.create(
            "Managed identity " + name(),
            fields,
            () -> {
              view.identity.set(Optional.of(api().create(name(), location, tags)));
              credentials.set(List.of());
            }));
  }

  /** The identity's tags, with those that show it to be the operator's. */
  Map<String, String> ownTags() {
    String cluster =
        liveTags().getOrDefault(VendorNames.CLUSTER_TAG, ClusterTag.of(view.azure().id()));
    return new OwnerTags(cluster).over(liveTags(), view.azure().account().tags());
  }

  List<Change> retag() {
    Map<String, String> tags = ownTags();
    List<FieldChange> fields = FieldChange.between("tags.", liveTags(), tags);
    return fields.isEmpty()
        ? List.of()
        : List.of(
            Change.update(
                "Managed identity " + name(), fields, () -> api().replaceTags(name(), tags)));
  }

  private Map<String, String> liveTags() {
    return view.agent().map(ManagedIdentity::tags).orElse(Map.of());
  }

  Finding credential() {
    String issuer = requireNonNullElse(view.azure().facts().issuer(), FieldChange.KNOWN_LATER);
    var wanted = FederatedCredential.forWorkload(CREDENTIAL, issuer, VendorNames.SUBJECT);
    return view.adopted() ? atLeast(wanted) : exactly(wanted);
  }

  /** Azure refuses even to read a name that it does not allow, and then nothing was made. */
  void readForRemoval() {
    try {
      view.identity.get();
    } catch (Problem problem) {
      if (problem.reason() != Reason.CLOUD_REJECTED || view.remembered().clientId() != null) {
        throw problem;
      }
      view.identity.set(Optional.empty());
    }
  }

  /** Only an identity that the operator made is deleted. Its credentials go with it. */
  Finding removed(Runnable first) {
    if (!view.identityIs(Ownership.MADE)) {
      return Finding.FINE;
    }
    String name = view.agent().orElseThrow().name();
    return Finding.needed(
        Change.delete(
            "Managed identity " + name,
            () -> {
              first.run();
              api().delete(name);
              view.identity.set(Optional.empty());
            }));
  }

  /**
   * Others go first, because Azure refuses a second credential with the same issuer and subject.
   */
  private Finding exactly(FederatedCredential wanted) {
    var changes = new ArrayList<Change>();
    for (FederatedCredential other : credentials.get()) {
      if (!other.name().equalsIgnoreCase(CREDENTIAL)) {
        changes.add(
            Change.delete(label(other), () -> api().deleteCredential(name(), other.name())));
      }
    }
    if (!named(CREDENTIAL).equals(Optional.of(wanted))) {
      changes.add(put(wanted));
    }
    return Finding.needed(changes);
  }

  private Finding atLeast(FederatedCredential wanted) {
    // A credential of the usual name that trusts another subject is an extra, and is left.
    String name =
        credentials.get().stream()
            .filter(wanted::isAbout)
            .findFirst()
            .map(FederatedCredential::name)
            .orElse(
                named(CREDENTIAL)
                        .filter(usual -> !usual.subject().equals(wanted.subject()))
                        .isEmpty()
                    ? CREDENTIAL
                    : CREDENTIAL + "-" + Text.fingerprint(wanted.issuer(), 8));
    List<String> extras =
        credentials.get().stream()
            .filter(other -> !other.name().equalsIgnoreCase(name))
            .map(other -> other.subject() + " of " + other.issuer())
            .toList();
    Finding settled =
        extras.isEmpty()
            ? Finding.FINE
            : Finding.fine(
                "The adopted identity %s also trusts %s, which is left as it is."
                    .formatted(name(), String.join(", ", extras)));
    return credentials.get().stream().anyMatch(wanted::trustsAs)
        ? settled
        : Finding.needed(
                put(FederatedCredential.forWorkload(name, wanted.issuer(), wanted.subject())))
            .then(settled);
  }

  private Change put(FederatedCredential wanted) {
    Optional<FederatedCredential> before = named(wanted.name());
    List<FieldChange> fields =
        Stream.of(
                field("issuer", before, wanted, FederatedCredential::issuer),
                field("subject", before, wanted, FederatedCredential::subject),
                field("audiences", before, wanted, FederatedCredential::audiences))
            .filter(field -> !Objects.equals(field.from(), field.to()))
            .toList();
    return new Change(
        before.isEmpty() ? Change.Action.CREATE : Change.Action.UPDATE,
        label(wanted),
        fields,
        () -> api().putCredential(name(), wanted));
  }

  private static FieldChange field(
      String path,
      Optional<FederatedCredential> before,
      FederatedCredential after,
      Function<FederatedCredential, Object> value) {
    return FieldChange.of(path, before.map(value).orElse(null), value.apply(after));
  }

  private Optional<FederatedCredential> named(String name) {
    return credentials.get().stream().filter(c -> c.name().equalsIgnoreCase(name)).findFirst();
  }

  private List<FederatedCredential> listCredentials() {
    return view.agent().map(agent -> api().credentials(agent.name())).orElse(List.of());
  }

  private String label(FederatedCredential credential) {
    return "Federated credential " + name() + "/" + credential.name();
  }

  /** In the letter case that Azure has for the cluster, whichever the manifest uses. */
  private String name() {
    return AksView.identityName(view.azure().facts().id());
  }

  private ManagedIdentities api() {
    return view.azure().identities();
  }
}
