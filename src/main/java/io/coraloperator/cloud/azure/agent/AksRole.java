package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.cloud.azure.identity.RoleDefinition;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which role the agent should hold, and that role's definition, which the whole tenant shares. */
final class AksRole {
  private final AksView view;
  private final Supplier<NodeRemoval> kind;
  private final Lazy<Optional<RoleDefinition>> found = new Lazy<>(this::find);

  AksRole(AksView view, Supplier<NodeRemoval> kind) {
    this.view = view;
    this.kind = kind;
  }

  void requireUsable() {
    if (view.suppliedRole().isEmpty()) {
      shape(found.get());
    } else {
      assignable();
    }
  }

  String name() {
    return assignable().map(RoleDefinition::name).orElse(kind.get().roleName);
  }

  /** The role to assign, once it can be assigned on this cluster. */
  Optional<RoleDefinition> assignable() {
    if (view.suppliedRole().isPresent()) {
      return view.suppliedRole().map(this::supplied);
    }
    // Terraform can be given a role of any name, and an adopted identity keeps that one.
    return view.heldRoles()
        .filter(role -> view.adopted() && NodeRemoval.of(role).equals(Optional.of(kind.get())))
        .findFirst()
        .or(() -> view.roles.get().stream().filter(kind.get()::names).findFirst());
  }

  Finding definition() {
    if (view.suppliedRole().isPresent()) {
      return Finding.FINE;
    }
    Optional<RoleDefinition> before = found.get();
    RoleDefinition after = shape(before);
    List<String> extra = after.beyond(kind.get().actions());
    Finding settled =
        extra.isEmpty()
            ? Finding.FINE
            : Finding.fine(
                "The role \"%s\" also has %s, which is left as it is."
                    .formatted(after.name(), String.join(", ", extra)));
    if (before.equals(Optional.of(after))) {
      return assignable().isPresent() ? settled : Finding.waiting(notShown());
    }
    return Finding.needed(
            new Change(
                before.isEmpty() ? Change.Action.CREATE : Change.Action.UPDATE,
                "Role definition " + after.name(),
                differences(before, after),
                () -> write(after.name())))
        .then(settled);
  }

  private void write(String name) {
    view.azure().roles().update(name, view.scope, this::shape);
    view.roles.forget();
    if (assignable().filter(role -> role.equals(shape(Optional.of(role)))).isEmpty()) {
      throw new StillWaiting(notShown());
    }
  }

  private Optional<RoleDefinition> find() {
    return assignable().or(() -> view.azure().roles().search(kind.get().roleName));
  }

  /** What the role should be, given what it is. Scopes are only ever added. */
  private RoleDefinition shape(Optional<RoleDefinition> existing) {
    RoleDefinition role = existing.orElseGet(kind.get()::define);
    var scopes =
        new ArrayList<>(
            AssignableScopes.checked(
                view.options.roleAssignableScopes(), view.id, view.azure().account()));
    if (view.role(role.guid()).isEmpty()) {
      scopes.add(Scopes.ofSubscription(view.id.subscription()));
    }
    List<String> actions = kind.get().actions();
    RoleDefinition scoped = role.withScopes(scopes);
    if (OperatorGuid.marks(role.guid())) {
      return role.hasExactly(actions) ? scoped : scoped.withOnly(actions);
    }
    List<String> lacking = role.lacking(actions);
    RoleDefinition complete =
        lacking.isEmpty()
            ? scoped
            : scoped.withOnly(Stream.concat(role.actions().stream(), lacking.stream()).toList());
    // A write would drop not-actions and data actions, which are not the operator's to remove.
    if (!isTolerable(role) || !(complete.equals(role) || role.otherPermissions().isEmpty())) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "The role \"%s\" (%s) was not made by the operator and %s, so it is left alone. Correct or rename it, or name another in spec.aks.roleDefinitionId."
              .formatted(role.name(), role.guid(), mismatch(role, kind.get())));
    }
    return complete;
  }

  /** Another's role may differ only if the agent holds it already, and be wider only if adopted. */
  private boolean isTolerable(RoleDefinition role) {
    List<String> actions = kind.get().actions();
    boolean held = view.heldRoles().anyMatch(other -> other.guid().equals(role.guid()));
    boolean mayBeWider =
        view.adopted() && !(view.loweringRefused() && role.grants(NodeRemoval.LOWERING));
    return role.hasExactly(actions) || (held && (mayBeWider || role.beyond(actions).isEmpty()));
  }

  private RoleDefinition supplied(String guid) {
    RoleDefinition role =
        view.role(guid)
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_SPEC,
                        "spec.aks.roleDefinitionId names %s, but no such custom role can be assigned on this cluster. Correct the id, add /subscriptions/%s to the role's assignable scopes, or leave the field out."
                            .formatted(guid, view.id.subscription())));
    // Naming the narrower role is a way to do without lowering.
    boolean narrower = view.lowerMinimums.isEmpty() && role.hasExactly(NodeRemoval.V1.actions());
    if (!narrower && !role.hasExactly(kind.get().actions())) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "spec.aks.roleDefinitionId must name a role with exactly the actions of %s, as lowerMinimums is %s for this cluster, but \"%s\" %s. Name another role, set lowerMinimums to match, or leave the field out."
              .formatted(
                  kind.get().roleName,
                  kind.get() == NodeRemoval.V2,
                  role.name(),
                  mismatch(role, kind.get())));
    }
    return role;
  }

  private static String mismatch(RoleDefinition role, NodeRemoval kind) {
    List<String> lacking = role.lacking(kind.actions());
    List<String> beyond = role.beyond(kind.actions());
    return Stream.of(
            lacking.isEmpty() ? "" : "lacks " + String.join(", ", lacking),
            beyond.isEmpty() ? "" : "also has " + String.join(", ", beyond))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(" and "));
  }

  private static List<FieldChange> differences(
      Optional<RoleDefinition> before, RoleDefinition after) {
    return Stream.of(
            FieldChange.of(
                "actions",
                before.map(r -> r.beyond(List.of())).orElse(null),
                after.beyond(List.of())),
            FieldChange.of(
                "assignableScopes",
                before.map(RoleDefinition::scopes).orElse(null),
                after.scopes()))
        .filter(field -> !Objects.equals(field.from(), field.to()))
        .toList();
  }

  private String notShown() {
    return "Waiting for Azure to show the role \"%s\" in subscription %s, which can take minutes."
        .formatted(kind.get().roleName, view.id.subscription());
  }
}
