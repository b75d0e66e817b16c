package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.cloud.azure.identity.ManagedIdentity;
import io.coraloperator.cloud.azure.identity.RoleAssignment;
import io.coraloperator.cloud.azure.identity.RoleAssignments;
import io.coraloperator.cloud.azure.identity.RoleDefinition;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The agent's role assignments: the one that it needs, and those that should go. */
final class AksAssignments {
  private final AksView view;
  private final AksRole role;
  private @Nullable String assignedRole;

  AksAssignments(AksView view, AksRole role) {
    this.view = view;
    this.role = role;
  }

  /** The GUID of the role that this reconcile has found or made the agent to hold. */
  @Nullable String assignedRole() {
    return assignedRole;
  }

  Finding wanted() {
    RoleAssignment held = held().orElse(null);
    if (held != null && (held.condition() == null || !mayChange(held))) {
      assignedRole = held.roleGuid();
      return Finding.FINE;
    }
    String object = "Role assignment of " + role.name();
    if (held != null) {
      var fields = List.of(FieldChange.of("condition", held.condition(), null));
      return Finding.needed(Change.update(object, fields, () -> put(held)));
    }
    RoleAssignment wanted =
        assignmentOf(role.assignable().map(RoleDefinition::guid).orElse(FieldChange.KNOWN_LATER));
    var fields =
        List.of(
            FieldChange.set("scope", wanted.scope()),
            FieldChange.set("principalId", wanted.principalId()),
            FieldChange.set("roleDefinitionId", wanted.roleGuid()));
    return Finding.needed(Change.create(object, fields, () -> put(wanted)));
  }

  /** Another role of the agent's, or the role of an identity that has since been made anew. */
  Finding surplus() {
    Optional<RoleAssignment> held = held();
    var changes = new ArrayList<Change>();
    var left = new ArrayList<String>();
    var spotCapacity = new SpotCapacity(view);
    for (RoleAssignment other : view.assignments.get()) {
      boolean spot = view.isAgents(other) && spotCapacity.isIn(other);
      if (held.equals(Optional.of(other)) || (spot && !spotCapacity.isRuledOut())) {
        continue;
      }
      if (spot
          || isOperators(other)
          || (view.isAgents(other) && (!view.adopted() || isReplaced(other)))) {
        changes.add(
            Change.delete(
                label(other),
                () -> {
                  requireHeld();
                  api().delete(other);
                }));
      } else if (view.isAgents(other)) {
        left.add(roleName(other) + " at " + other.scope());
      }
    }
    return Finding.needed(changes)
        .then(
            left.isEmpty()
                ? Finding.FINE
                : Finding.fine(
                    "The adopted identity also holds %s, which is left as it is."
                        .formatted(String.join(", ", left))));
  }

  /** All that the operator's identity holds; of an adopted one, Coral's roles alone. */
  Finding revoked() {
    return Finding.needed(
        Stream.concat(view.assignments.get().stream(), heldInSubscription().stream())
            .distinct()
            .filter(a -> isOperators(a) || (view.isAgents(a) && (!view.adopted() || isCorals(a))))
            .map(assignment -> Change.delete(label(assignment), () -> api().delete(assignment)))
            .toList());
  }

  /** An assignment made moments ago may be in no list yet, but its name is known. */
  void deleteUnlisted() {
    if (view.assignments.get().stream().anyMatch(view::isAgents)) {
      return;
    }
    List<RoleDefinition> roles =
        switch (Read.of(view.roles)) {
          case Read.Found(List<RoleDefinition> found) -> found;
          case Read.Failed(Interruption problem) when !problem.reason().needsPerson() ->
              throw problem;
          // An account that may not read roles has just assigned none.
          case Read.Failed<List<RoleDefinition>> _, Read.Absent<List<RoleDefinition>> _ ->
              List.of();
        };
    for (RoleDefinition candidate : roles) {
      if (NodeRemoval.of(candidate).isPresent()) {
        try {
          api().delete(assignmentOf(candidate.guid()));
        } catch (Problem problem) {
          // What Azure will not let the operator delete, it did not let it create.
          if (!problem.reason().needsPerson()) {
            throw problem;
          }
        }
      }
    }
  }

  private Optional<RoleAssignment> held() {
    String guid = role.assignable().map(RoleDefinition::guid).orElse("");
    return view.assignments.get().stream()
        .filter(assignment -> view.isAgents(assignment) && assignment.roleGuid().equals(guid))
        .filter(a -> a.isAt(view.scope) || (view.adopted() && view.appliesHere(a)))
        .findFirst();
  }

  /** The old role goes only once Azure shows the new one, so the agent is never without rights. */
  private void requireHeld() {
    if (held().isEmpty()) {
      view.assignments.forget();
    }
    if (held().isEmpty()) {
      throw new StillWaiting(
          "Waiting for Azure to show the assignment of \"%s\" before the one that it replaces is removed."
              .formatted(role.name()));
    }
  }

  private void put(RoleAssignment assignment) {
    api().put(assignment);
    assignedRole = assignment.roleGuid();
  }

  /** A new principal gets a new GUID, because Azure never moves an assignment to another. */
  private RoleAssignment assignmentOf(String roleGuid) {
    String principal =
        view.agent().map(ManagedIdentity::principalId).orElse(FieldChange.KNOWN_LATER);
    return new RoleAssignment(
        OperatorGuid.of(view.scope, principal, roleGuid), view.scope, principal, roleGuid, null);
  }

  private boolean isOperators(RoleAssignment assignment) {
    return OperatorGuid.marks(assignment.guid()) && assignment.isAt(view.scope);
  }

  private boolean mayChange(RoleAssignment assignment) {
    return isOperators(assignment) || !view.adopted();
  }

  /** An adopted identity loses one of Coral's roles only when the manifest asks for another. */
  private boolean isReplaced(RoleAssignment assignment) {
    return (view.lowerMinimums.isPresent() || view.suppliedRole().isPresent())
        && view.role(assignment.roleGuid())
            .filter(
                held ->
                    NodeRemoval.of(held).isPresent()
                        || (view.loweringRefused()
                            && NodeRemoval.servedBy(held)
                            && held.grants(NodeRemoval.LOWERING)))
            .isPresent();
  }

  /** A supplied role that was once accepted is Coral's, whatever has become of its actions. */
  private boolean isCorals(RoleAssignment assignment) {
    String guid = assignment.roleGuid();
    return view.appliesHere(assignment)
        && (view.acceptedSuppliedRole().equals(Optional.of(guid))
            || view.role(guid)
                .or(() -> roleInSubscription(guid))
                .filter(held -> NodeRemoval.servedBy(held) || held.name().equals(SpotCapacity.ROLE))
                .isPresent());
  }

  /** A cluster that is gone has no roles to list. */
  private Optional<RoleDefinition> roleInSubscription(String guid) {
    return view.roles.get().isEmpty()
        ? view.azure().roles().assignableAt(Scopes.ofSubscription(view.id.subscription())).stream()
            .filter(role -> role.guid().equals(guid))
            .findFirst()
        : Optional.empty();
  }

  /**
   * Assignments outlive their identity. An account confined to one group sees only the cluster's.
   */
  private List<RoleAssignment> heldInSubscription() {
    Optional<ManagedIdentity> agent = view.agent();
    try {
      return agent
          .map(a -> api().heldBy(a.principalId(), view.id.subscription()))
          .orElse(List.of());
    } catch (Problem problem) {
      if (problem.reason() == Reason.CLOUD_ACCESS_DENIED) {
        return List.of();
      }
      throw problem;
    }
  }

  private String label(RoleAssignment assignment) {
    return "Role assignment of %s to %s".formatted(roleName(assignment), assignment.principalId());
  }

  /** Only for people to read, so a failed look-up holds up no revocation. */
  private String roleName(RoleAssignment assignment) {
    return Read.optional(() -> view.role(assignment.roleGuid()))
            instanceof Read.Found(RoleDefinition found)
        ? found.name()
        : "role " + assignment.roleGuid();
  }

  private RoleAssignments api() {
    return view.azure().assignments();
  }
}
