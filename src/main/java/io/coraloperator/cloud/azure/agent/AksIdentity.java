package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.azure.identity.ManagedIdentity;
import io.coraloperator.helm.workload.RestartRule;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The agent on AKS: a managed identity that trusts its service account and holds Coral's role. */
public final class AksIdentity implements AgentIdentity {
  /** On a service account, names the managed identity of its pods. */
  public static final String CLIENT_ANNOTATION = "azure.workload.identity/client-id";

  private final AksView view;
  private final AksPrincipal principal;
  private final AksLowering lowering;
  private final AksRole role;
  private final AksAssignments assignments;
  private final AksMinimums minimums;

  public AksIdentity(Situation situation, ClusterId.Aks id) {
    view = new AksView(situation, id);
    principal = new AksPrincipal(view);
    lowering = new AksLowering(view);
    role = new AksRole(view, lowering::kind);
    assignments = new AksAssignments(view, role);
    minimums = new AksMinimums(view);
  }

  @Override
  public List<Step> grant() {
    // Whatever only a person can put right is found before the first write.
    Step usable =
        Step.check(
            "the agent's identity and role to be usable",
            () -> {
              principal.requireUsable();
              role.requireUsable();
              AutomaticWebhooks.requireAllowed(view);
            });
    Step issuer = new Step("workload identity", principal::workloadIdentity).needs(usable);
    Step identity = new Step("the managed identity", principal::identity).needs(issuer).owning();
    Step credential = new Step("the federated credential", principal::credential).needs(identity);
    Step definition = new Step("the role definition", role::definition).needs(issuer);
    Step assignment =
        new Step("the role assignment", assignments::wanted).needs(identity, definition);
    Step surplus = new Step("other role assignments", assignments::surplus).needs(assignment);
    var spot = new SpotCapacity(view);
    Step spotRole = new Step("the role for spot capacity", spot::definition).needs(issuer);
    Step spotGrant =
        new Step("the assignment for spot capacity", spot::assignment).needs(identity, spotRole);
    return List.of(
        usable, issuer, identity, credential, definition, assignment, surplus, spotRole, spotGrant);
  }

  @Override
  public Step own() {
    return new Step(
        "the ownership of the managed identity",
        () -> {
          if (!view.adopted()) {
            return Finding.FINE;
          }
          AksView owned = view.withTags(principal.ownTags());
          var ownedRole = new AksRole(owned, lowering::kind);
          // There is no way back, so what would stall the identity afterwards stops this instead.
          ownedRole.requireUsable();
          var ownedAssignments = new AksAssignments(owned, ownedRole);
          return Finding.needed(principal.retag())
              .then(
                  Finding.waiting("The managed identity is now the operator's own.")
                      .after(Duration.ZERO))
              .andLater(
                  () ->
                      Finding.needed(
                          Stream.of(
                                  new AksPrincipal(owned).credential(),
                                  ownedRole.definition(),
                                  ownedAssignments.wanted(),
                                  ownedAssignments.surplus())
                              .flatMap(
                                  finding ->
                                      finding instanceof Finding.Needed needed
                                          ? needed.changes().stream()
                                          : Stream.empty())
                              .toList()));
        });
  }

  @Override
  public Binding binding() {
    String clientId = view.agent().map(ManagedIdentity::clientId).orElse(FieldChange.KNOWN_LATER);
    return new Binding(
        CLIENT_ANNOTATION, "AZURE_CLIENT_ID", clientId, Instant.EPOCH, RestartRule.IF_LACKING);
  }

  @Override
  public List<Step> endLowering() {
    // The cluster's description holds its pools, so this costs no call.
    return view.loweringRefused()
        ? List.of(minimums.restore(() -> view.azure().facts().pools()))
        : List.of();
  }

  @Override
  public List<Step> restoreMinimums() {
    return List.of(minimums.restore(() -> view.azure().api().pools()));
  }

  @Override
  public List<Step> revoke() {
    Step read = Step.check("a look at the managed identity", principal::readForRemoval);
    Step rights = new Step("the role assignments", assignments::revoked).needs(read);
    Step identity =
        new Step("the managed identity", () -> principal.removed(assignments::deleteUnlisted));
    return List.of(read, rights, identity.needs(rights));
  }

  @Override
  public Duration revocationDelay() {
    // Resource Manager caches a principal's rights for this long.
    return Duration.ofMinutes(10);
  }

  @Override
  public Outputs outputs() {
    String clientId =
        view.identity
            .known()
            .flatMap(_ -> view.agent())
            .map(ManagedIdentity::clientId)
            .orElse(null);
    return new Outputs(
        clientId, assignments.assignedRole(), null, lowering.adoptedSettings().orElse(null));
  }
}
