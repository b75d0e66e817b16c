package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.cluster.AdoptedSettings;
import io.coraloperator.cloud.azure.identity.RoleDefinition;
import io.coraloperator.plan.Lazy;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Whether the agent may lower pools' minimum sizes. Unless the manifest says so, only a cluster
 * that is new to Coral gains that right.
 */
final class AksLowering {
  private final AksView view;

  private final Lazy<Choice> choice = new Lazy<>(this::choose);

  /** {@code inherited}: the cluster had its rights before this resource managed them. */
  private record Choice(NodeRemoval kind, boolean inherited) {}

  AksLowering(AksView view) {
    this.view = view;
  }

  NodeRemoval kind() {
    return choice.get().kind();
  }

  /** What is remembered, so that a deleted identity comes back the same. It reads nothing. */
  Optional<AdoptedSettings> adoptedSettings() {
    return choice
        .known()
        .filter(Choice::inherited)
        .map(chosen -> new AdoptedSettings(chosen.kind() == NodeRemoval.V2, null));
  }

  private Choice choose() {
    Optional<NodeRemoval> remembered =
        Optional.ofNullable(view.remembered().adopted())
            .map(settings -> NodeRemoval.lowering(settings.lowerMinimums()));
    if (view.lowerMinimums.isPresent()) {
      return new Choice(
          NodeRemoval.lowering(view.lowerMinimums.get()), view.adopted() || remembered.isPresent());
    }
    if (view.adopted() || view.situation.adoptedAgent().getAsBoolean()) {
      return new Choice(widest(view.heldRoles()).or(() -> remembered).orElse(NodeRemoval.V1), true);
    }
    return remembered
        .or(this::narrowerFromBefore)
        .map(kind -> new Choice(kind, true))
        .orElse(new Choice(NodeRemoval.V2, false));
  }

  /** With nothing remembered, the cluster's assignments tell, also those of a deleted identity. */
  private Optional<NodeRemoval> narrowerFromBefore() {
    if (view.remembered().roleDefinitionId() != null) {
      return Optional.empty();
    }
    return widest(
            view.assignments.get().stream()
                .filter(assignment -> assignment.isAt(view.scope))
                .flatMap(assignment -> view.role(assignment.roleGuid()).stream()))
        .filter(NodeRemoval.V1::equals);
  }

  private static Optional<NodeRemoval> widest(Stream<RoleDefinition> roles) {
    return roles.flatMap(role -> NodeRemoval.of(role).stream()).max(Comparator.naturalOrder());
  }
}
