package io.coraloperator.cloud.azure.agent;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.cluster.AksOptions;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.ClusterTag;
import io.coraloperator.cloud.OwnerTags;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.azure.AksCluster;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.cloud.azure.identity.ManagedIdentity;
import io.coraloperator.cloud.azure.identity.RoleAssignment;
import io.coraloperator.cloud.azure.identity.RoleDefinition;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.plan.Lazy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What is declared for the agent's identity on AKS, and the reads that a reconcile's steps share.
 */
final class AksView {
  private static final int LONGEST_NAME = 128;

  final ClusterId.Aks id;
  final String scope;
  final Optional<Boolean> lowerMinimums;
  final AksOptions options;

  final Lazy<Optional<ManagedIdentity>> identity;
  final Lazy<List<RoleDefinition>> roles;
  final Lazy<List<RoleAssignment>> assignments;
  final AgentIdentity.Situation situation;
  private final Supplier<AksCluster> azure;

  AksView(AgentIdentity.Situation situation, ClusterId.Aks id) {
    CoralCluster resource = situation.cluster().resource();
    this.id = id;
    this.situation = situation;
    scope = id.toString();
    lowerMinimums = situation.lowerMinimums();
    options =
        requireNonNullElse(resource.getSpec().aks(), new AksOptions(null, List.of(), false, null));

    azure = situation.cluster().inCloud(AksCluster.class);
    identity = new Lazy<>(() -> azure().identities().find(identityName(id)));
    roles = new Lazy<>(() -> azure().roles().assignableAt(id.toString()));
    assignments = new Lazy<>(() -> azure().assignments().around(id.toString()));
  }

  /** The view as it will be once the identity has these tags. */
  AksView withTags(Map<String, String> tags) {
    var later = new AksView(situation, id);
    later.identity.set(
        identity
            .get()
            .map(
                found ->
                    new ManagedIdentity(
                        found.name(), found.clientId(), found.principalId(), tags)));
    later.roles.set(roles.get());
    later.assignments.set(assignments.get());
    return later;
  }

  static String identityName(ClusterId.Aks cluster) {
    return VendorNames.identity(cluster.name(), LONGEST_NAME);
  }

  AgentIdentity.Outputs remembered() {
    return situation.remembered().get();
  }

  AksCluster azure() {
    return azure.get();
  }

  /** The GUID of the role that the manifest names, in lower case. */
  Optional<String> suppliedRole() {
    return Optional.ofNullable(options.roleDefinitionId())
        .map(role -> Scopes.lastSegment(role).toLowerCase(Locale.ROOT));
  }

  /** The same, if a reconcile has found the agent to hold it with Coral's actions. */
  Optional<String> acceptedSuppliedRole() {
    String held = Scopes.lastSegment(requireNonNullElse(remembered().roleDefinitionId(), ""));
    return suppliedRole().filter(held::equalsIgnoreCase);
  }

  boolean loweringRefused() {
    return !lowerMinimums.orElse(true);
  }

  /** Whether the identity that has the agent's name exists, and is held in this way. */
  boolean identityIs(Ownership ownership) {
    return identity.get().filter(found -> ownership(found.tags()) == ownership).isPresent();
  }

  boolean adopted() {
    return identityIs(Ownership.ADOPTED);
  }

  /** The identity, unless it is someone else's. */
  Optional<ManagedIdentity> agent() {
    return identity.get().filter(_ -> !identityIs(Ownership.FOREIGN));
  }

  boolean isAgents(RoleAssignment assignment) {
    return agent()
        .filter(agent -> agent.principalId().equals(assignment.principalId()))
        .isPresent();
  }

  /** The custom roles that the agent holds on the whole cluster. */
  Stream<RoleDefinition> heldRoles() {
    return assignments.get().stream()
        .filter(assignment -> isAgents(assignment) && appliesHere(assignment))
        .flatMap(assignment -> role(assignment.roleGuid()).stream());
  }

  /** Whether it is on the cluster or inherited by it. */
  boolean appliesHere(RoleAssignment assignment) {
    return Scopes.covers(assignment.scope(), scope)
        || Scopes.subscriptionOf(assignment.scope()).isEmpty();
  }

  Optional<RoleDefinition> role(String guid) {
    return roles.get().stream().filter(role -> role.guid().equalsIgnoreCase(guid)).findFirst();
  }

  private Ownership ownership(Map<String, String> tags) {
    // No other cluster gives this name in this group, so a lost cluster tag is only drift.
    return OwnerTags.lostClusterTag(tags)
        ? Ownership.MADE
        : new OwnerTags(ClusterTag.of(id)).ownership(tags);
  }
}
