package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.cluster.EksOptions.Identity;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The IAM role of one service account, as steps for one reconcile: the agent's, or an add-on's.
 *
 * <p>A change of role or of identity never takes the old way away first. {@link #trust}, {@link
 * #rights} and {@link #binding} only add; {@link #retire} clears up once the pods have moved.
 */
public final class WorkloadRole {
  private final Supplier<EksCluster> cluster;
  private final RoleRequest request;
  private final Lazy<Association> association;
  private final Lazy<RoleFinder> finder;
  private final Lazy<IamRole> role;
  private final Lazy<Identity> identity = new Lazy<>(this::chooseIdentity);
  private final Lazy<List<IamRole>> formerRoles;
  private final RoleRemoval removal;
  private boolean formerRolesRetired;

  public WorkloadRole(Supplier<EksCluster> cluster, RoleRequest request) {
    this.cluster = cluster;
    this.request = request;
    var owner = new Lazy<>(() -> new Owner(cluster.get(), request.purpose()));
    association = new Lazy<>(() -> new Association(owner.get(), request.workload()));
    finder = new Lazy<>(() -> new RoleFinder(owner.get(), request, association));
    role = new Lazy<>(() -> finder.get().choose());
    formerRoles = new Lazy<>(() -> finder.get().formerTo(role.get()));
    removal = new RoleRemoval(finder, association, policyNames());
  }

  public IamRole role() {
    return role.get();
  }

  public Identity identity() {
    return identity.get();
  }

  /** The roles that the workload had before, until they are retired. */
  public List<IamRole> formerRoles() {
    return formerRoles.get();
  }

  public Optional<String> associationId() {
    return association.get().id();
  }

  /** The association that {@link #remove} leaves in place. */
  public Optional<String> foreignAssociationId() {
    return associationId().filter(_ -> !removal.unbinds());
  }

  /** From when new pods are sure to feel the last change of the association, or its absence. */
  public Instant effectiveAt() {
    return association.get().settledAt();
  }

  /**
   * The role for the status, if this reconcile has seen one. A former role shows until it is
   * retired.
   */
  public Optional<String> knownArn() {
    return formerRoles
        .known()
        .flatMap(
            former ->
                Stream.concat(
                        formerRolesRetired ? Stream.empty() : former.stream(),
                        role.known().stream())
                    .filter(IamRole::exists)
                    .map(IamRole::arn)
                    .findFirst());
  }

  /** The role itself, with its trust, tags and boundary. */
  public Step trust() {
    return new Step(
            "the IAM role",
            () -> {
              // These are found by what points to them, so before any of that is changed.
              formerRoles.get();
              if (role().ownership() != Ownership.FOREIGN) {
                return ownRole();
              }
              if (!trusts(identity())) {
                throw new Problem(
                    Reason.FOREIGN_OBJECT,
                    "%s is somebody else's and does not trust %s. Its owner can give it this trust policy: %s"
                        .formatted(role(), request.workload(), wayIn(identity()).toJson()));
              }
              return Finding.needed(
                  request.account().recordFormer(unretired().map(IamRole::arn).toList()));
            })
        .owning();
  }

  public List<Step> rights(Step after) {
    return Stream.concat(
            request.policies().stream()
                .map(
                    policy ->
                        new Step(
                            "the IAM policy " + policy.name(),
                            () -> RoleRules.policy(role(), policy))),
            Stream.of(otherPolicies(List.of())))
        .map(step -> step.needs(after))
        .toList();
  }

  /**
   * Takes from the operator's own role all but the declared inline policies and these attached
   * ones.
   */
  public Step otherPolicies(List<String> attached) {
    return new Step(
        "the IAM role's other policies", () -> RoleRules.strays(role(), policyNames(), attached));
  }

  /** What makes EKS give the role to the workload's pods, but for IRSA's annotation. */
  public List<Step> binding(List<Step> after) {
    var agent = new Lazy<>(() -> new PodIdentityAgent(cluster.get()));
    Step addon =
        new Step(
                "the Pod Identity add-on",
                () -> identity() == Identity.IRSA ? Finding.FINE : agent.get().installed())
            .needs(after);
    Step issuer =
        new Step(
                "what issues the role to pods",
                () ->
                    identity() == Identity.IRSA
                        ? OidcProvider.registered(cluster.get())
                        : agent.get().running())
            .needs(addon);
    return List.of(
        addon, issuer, new Step("the Pod Identity association", this::associate).needs(issuer));
  }

  /**
   * For when the workload has rolled out with its new settings. On the way to IRSA that takes two
   * stages: the association goes, and the rest waits until the caller has restarted the pods.
   */
  public List<Step> retire() {
    Step unbound = unbinding();
    Step narrowed = new Step("the IAM role's former trust", this::narrowTrust).needs(unbound);
    Step former =
        new Step("the former IAM role", () -> removal.allBut(role(), formerRoles())).needs(unbound);
    Step forgotten =
        new Step(
                "the record of the IAM role",
                () -> Finding.needed(request.account().recordFormer(List.of())))
            .needs(former);
    Step done =
        Step.check(
                "the record of the IAM role",
                () -> formerRolesRetired = unretired().findAny().isEmpty())
            .needs(forgotten);
    return List.of(unbound, narrowed, former, forgotten, done);
  }

  /** Deletes the association of a workload that has moved to IRSA. {@link #retire} includes it. */
  public Step unbinding() {
    return new Step("the former Pod Identity association", this::dissociate);
  }

  /** Tags an adopted role as made by the operator. From the next reconcile on it is kept as one. */
  public Step own() {
    return new Step(
        "the ownership of the IAM role",
        () ->
            switch (role().ownership()) {
              case MADE -> Finding.FINE;
              case FOREIGN ->
                  throw new Problem(
                      Reason.FOREIGN_OBJECT,
                      "%s is not tagged for this cluster, so it cannot become the operator's own. Tag it %s=%s, or leave spec.agent.ownIdentity out."
                          .formatted(role(), VendorNames.CLUSTER_TAG, cluster.get().arn()));
              case ADOPTED ->
                  Finding.needed(role().setTagsAndBoundary())
                      .then(
                          Finding.waiting("%s is now the operator's own.".formatted(role()))
                              .after(Duration.ZERO))
                      .andLater(this::extras);
            });
  }

  /** What an adopted role loses once it is kept exactly. */
  private Finding.Needed extras() {
    IamRole role = role();
    return Finding.needed(
        Stream.of(
                role.setTrust(wayIn(identity())).stream(),
                request.policies().stream()
                    .flatMap(
                        policy ->
                            role
                                .policies()
                                .set(policy.name(), policy.document().apply(role))
                                .stream()),
                RoleRules.strip(role, policyNames(), List.of()).stream())
            .flatMap(changes -> changes)
            .toList());
  }

  /** Revokes the declared rights, and deletes what the operator made. */
  public List<Step> remove() {
    return removal.steps();
  }

  /**
   * Nothing points to a new role until the workload moves, and nothing to the old ones afterwards.
   * So they name each other first.
   */
  private Finding ownRole() {
    Stream<Change> successors =
        unretired()
            .filter(former -> !former.precedes(role()))
            .map(former -> former.noteSuccessor(role()));
    Finding.Needed trust = RoleRules.trust(role(), wayIn(identity()), wayIn(otherIdentity()));
    Stream<Change> predecessors =
        unretired().filter(former -> !role().follows(former)).map(role()::notePredecessor);
    return Finding.needed(
            Stream.of(successors, trust.changes().stream(), predecessors)
                .flatMap(changes -> changes)
                .toList())
        .then(trust.afterwards());
  }

  private Stream<IamRole> unretired() {
    return formerRoles().stream().filter(former -> !removal.isDone(former));
  }

  private Identity chooseIdentity() {
    return request
        .identity()
        .orElseGet(
            () -> {
              if (role().ownership() == Ownership.MADE) {
                return request.defaultIdentity().get();
              }
              if (association.get().leadsTo(role())) {
                return Identity.POD_IDENTITY;
              }
              if (request.account().irsaArn().isPresent()) {
                return Identity.IRSA;
              }
              List<Identity> trusted = Stream.of(Identity.values()).filter(this::trusts).toList();
              return trusted.size() == 1 ? trusted.getFirst() : request.defaultIdentity().get();
            });
  }

  private Finding associate() {
    Association found = association.get();
    if (finder.get().isInTheWay(found, role())) {
      throw found.inTheWay();
    }

    if (identity() == Identity.IRSA) {
      return Finding.FINE;
    }
    List<Change> changes = found.leadTo(role());
    // The annotation stays until the association is in effect.
    boolean early =
        request.account().irsaArn().isPresent()
            && (!changes.isEmpty() || found.settledAt().isAfter(cluster.get().now()));
    return Finding.needed(changes)
        .then(
            early
                ? Finding.waiting("Waiting for the Pod Identity association to take effect.")
                    .after(Duration.ofSeconds(3))
                : Finding.FINE);
  }

  /** EKS prefers an association to the annotation, so no pod gets IRSA while there is one. */
  private Finding dissociate() {
    if (identity() == Identity.POD_IDENTITY || association.get().id().isEmpty()) {
      return Finding.FINE;
    }
    return Finding.needed(association.get().delete())
        .then(
            Finding.waiting("Waiting for EKS to stop giving new pods the Pod Identity association.")
                .after(Association.WEBHOOK_LAG));
  }

  /** An adopted role loses a way in only when the manifest asks for the other. */
  private Finding narrowTrust() {
    boolean ours =
        role().ownership() == Ownership.MADE
            || (role().ownership() == Ownership.ADOPTED && request.identity().isPresent());
    PolicyDocument former = wayIn(otherIdentity());
    return ours
        ? Finding.needed(role().setTrust(role().trust().without(former.grants()::contains)))
        : Finding.FINE;
  }

  private boolean trusts(Identity way) {
    return request.workload().hasWayIn(role().trust(), way, cluster.get());
  }

  private PolicyDocument wayIn(Identity way) {
    return request.workload().trust(way, cluster.get());
  }

  private Identity otherIdentity() {
    return identity() == Identity.IRSA ? Identity.POD_IDENTITY : Identity.IRSA;
  }

  private List<String> policyNames() {
    return request.policies().stream().map(RoleRequest.InlinePolicy::name).toList();
  }
}
