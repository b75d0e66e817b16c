package io.coraloperator.cloud.azure.agent;

import io.coraloperator.cloud.azure.identity.RoleDefinition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The two custom Azure roles that let the agent remove nodes. The second also lowers minimums. */
enum NodeRemoval {
  V1("Zoorik Node Removal v1", "read its agent pools and delete drained machines"),
  V2("Zoorik Node Removal v2", "read its agent pools, delete drained machines and lower minimums");

  /** Azure has no narrower action for lowering a pool's minimum. */
  static final String LOWERING = "Microsoft.ContainerService/managedClusters/agentPools/write";

  private static final List<String> REMOVAL =
      List.of(
          "Microsoft.ContainerService/managedClusters/read",
          "Microsoft.ContainerService/managedClusters/agentPools/read",
          "Microsoft.ContainerService/managedClusters/agentPools/machines/read",
          "Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action",
          "Microsoft.Authorization/permissions/read");

  final String roleName;
  private final String purpose;

  NodeRemoval(String roleName, String purpose) {
    this.roleName = roleName;
    this.purpose = purpose;
  }

  static NodeRemoval lowering(boolean lowerMinimums) {
    return lowerMinimums ? V2 : V1;
  }

  /** Which of the two a role is: by its name, or else by having exactly its actions. */
  static Optional<NodeRemoval> of(RoleDefinition role) {
    return Stream.of(values()).filter(kind -> kind.names(role)).findFirst().or(() -> exactly(role));
  }

  /** Whether a role serves Coral: it is one of the two, or has all the actions of one and more. */
  static boolean servedBy(RoleDefinition role) {
    return of(role).isPresent() || role.lacking(REMOVAL).isEmpty();
  }

  private static Optional<NodeRemoval> exactly(RoleDefinition role) {
    return Stream.of(values()).filter(kind -> role.hasExactly(kind.actions())).findFirst();
  }

  boolean names(RoleDefinition role) {
    return roleName.equalsIgnoreCase(role.name());
  }

  List<String> actions() {
    return this == V1 ? REMOVAL : Stream.concat(REMOVAL.stream(), Stream.of(LOWERING)).toList();
  }

  /** A new definition, with no scope yet. */
  RoleDefinition define() {
    String description = "Lets the Coral agent of an AKS cluster " + purpose + ".";
    return new RoleDefinition(
        OperatorGuid.random(), roleName, description, actions(), List.of(), List.of());
  }
}
