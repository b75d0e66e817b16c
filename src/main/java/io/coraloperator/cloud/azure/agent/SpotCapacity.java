package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.cloud.azure.identity.ManagedIdentity;
import io.coraloperator.cloud.azure.identity.RoleAssignment;
import io.coraloperator.cloud.azure.identity.RoleDefinition;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Optional;

/**
 * The role with which the agent reads spot quotas and placement scores, which Azure has only for a
 * whole subscription.
 */
record SpotCapacity(AksView view) {
  static final String ROLE = "Zoorik Spot Capacity Reader v1";
  private static final List<String> ACTIONS =
      List.of(
          "Microsoft.Compute/locations/usages/read",
          "Microsoft.Compute/locations/placementScores/generate/action");

  boolean isIn(RoleAssignment assignment) {
    return view.role(assignment.roleGuid())
        .filter(role -> role.name().equalsIgnoreCase(ROLE))
        .isPresent();
  }

  boolean isRuledOut() {
    return Boolean.FALSE.equals(view.options.spotCapacity());
  }

  Finding definition() {
    if (!isLacking()) {
      return Finding.FINE;
    }
    Optional<RoleDefinition> before = assignable().or(() -> view.azure().roles().search(ROLE));
    RoleDefinition after = shape(before);
    if (assignable().isPresent()) {
      return Finding.FINE;
    }
    Finding.Waiting shown =
        Finding.waiting(
            "Waiting for Azure to show the role \"%s\", which can take minutes.".formatted(ROLE));
    return before.equals(Optional.of(after))
        ? shown
        : Finding.needed(
                new Change(
                    before.isEmpty() ? Change.Action.CREATE : Change.Action.UPDATE,
                    "Role definition " + ROLE,
                    List.of(
                        FieldChange.set("actions", ACTIONS),
                        FieldChange.set("assignableScopes", after.scopes())),
                    () -> view.azure().roles().update(ROLE, view.scope, this::shape)))
            .then(shown);
  }

  Finding assignment() {
    if (!isLacking()) {
      return Finding.FINE;
    }
    String principal =
        view.agent().map(ManagedIdentity::principalId).orElse(FieldChange.KNOWN_LATER);
    String role = assignable().map(RoleDefinition::guid).orElse(FieldChange.KNOWN_LATER);
    var assignment =
        new RoleAssignment(
            OperatorGuid.of(subscription(), principal, role),
            subscription(),
            principal,
            role,
            null);
    return Finding.needed(
        Change.create(
            "Role assignment of " + ROLE,
            List.of(
                FieldChange.set("scope", subscription()),
                FieldChange.set("principalId", principal)),
            () -> view.azure().assignments().put(assignment)));
  }

  private boolean isLacking() {
    return Boolean.TRUE.equals(view.options.spotCapacity())
        && view.assignments.get().stream()
            .noneMatch(
                held ->
                    view.isAgents(held)
                        && Scopes.covers(held.scope(), subscription())
                        && isIn(held));
  }

  private Optional<RoleDefinition> assignable() {
    return view.roles.get().stream().filter(role -> role.name().equalsIgnoreCase(ROLE)).findFirst();
  }

  /** A role that only has the name must not be granted on a whole subscription. */
  private RoleDefinition shape(Optional<RoleDefinition> existing) {
    RoleDefinition role =
        existing.orElseGet(
            () ->
                new RoleDefinition(
                    OperatorGuid.random(),
                    ROLE,
                    "Lets the Coral agent of an AKS cluster read spot quotas and placement scores.",
                    ACTIONS,
                    List.of(),
                    List.of()));
    if (!role.hasExactly(ACTIONS)) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The role \"%s\" (%s) has other actions than %s, so it is not assigned. Correct or rename it, or leave spec.aks.spotCapacity out."
              .formatted(ROLE, role.guid(), String.join(" and ", ACTIONS)));
    }
    return role.withScopes(List.of(subscription()));
  }

  private String subscription() {
    return Scopes.ofSubscription(view.id.subscription());
  }
}
