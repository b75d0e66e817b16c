package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.eks.model.CreatePodIdentityAssociationRequest;
import software.amazon.awssdk.services.eks.model.ListPodIdentityAssociationsRequest;
import software.amazon.awssdk.services.eks.model.PodIdentityAssociation;
import software.amazon.awssdk.services.eks.model.UpdatePodIdentityAssociationRequest;

/** A workload's Pod Identity association, or its absence, for one reconcile. */
public final class Association {
  /** How long EKS's webhook may take to learn of a change. AWS says "several seconds". */
  static final Duration WEBHOOK_LAG = Duration.ofSeconds(10);

  /** How long EKS may deny that a new role exists. */
  private static final Duration ROLE_LAG = Duration.ofMinutes(2);

  private final Owner owner;
  private final Workload workload;
  private final EksCluster cluster;
  private Optional<PodIdentityAssociation> live;

  /** Found by its service account, since EKS picks the id. A cluster that is gone has none. */
  Association(Owner owner, Workload workload) {
    this.owner = owner;
    this.workload = workload;
    cluster = owner.cluster();
    var request =
        ListPodIdentityAssociationsRequest.builder()
            .clusterName(cluster.name())
            .namespace(workload.namespace())
            .serviceAccount(workload.serviceAccount())
            .build();
    live =
        cluster
            .eks()
            .find(
                "ListPodIdentityAssociations",
                eks ->
                    eks.listPodIdentityAssociationsPaginator(request).associations().stream()
                        .findFirst())
            .flatMap(listed -> listed)
            .flatMap(listed -> describe(cluster, listed.associationId()));
  }

  public static Optional<PodIdentityAssociation> describe(EksCluster cluster, String id) {
    return cluster
        .eks()
        .find(
            "DescribePodIdentityAssociation",
            eks ->
                eks.describePodIdentityAssociation(
                        request -> request.clusterName(cluster.name()).associationId(id))
                    .association());
  }

  public static void delete(EksCluster cluster, String id) {
    cluster
        .eks()
        .delete(
            "DeletePodIdentityAssociation",
            eks ->
                eks.deletePodIdentityAssociation(
                    request -> request.clusterName(cluster.name()).associationId(id)));
  }

  Optional<String> id() {
    return live.map(PodIdentityAssociation::associationId);
  }

  Optional<String> roleArn() {
    return live.map(PodIdentityAssociation::roleArn);
  }

  boolean leadsTo(IamRole role) {
    return roleArn().filter(role.arn()::equalsIgnoreCase).isPresent();
  }

  boolean isMadeByOperator() {
    return live.filter(found -> owner.of(found.tags()) == Ownership.MADE).isPresent();
  }

  /** Whether an EKS add-on holds it, or it passes the pod on to a role in another account. */
  boolean servesAnotherEnd() {
    return live.filter(
            found -> found.ownerArn() != null || (target(found) != null && !isMadeByOperator()))
        .isPresent();
  }

  /** From when new pods are sure to be given what the API shows now. */
  Instant settledAt() {
    return live.map(PodIdentityAssociation::modifiedAt)
        .orElseGet(() -> cluster.session().unboundAt(toString()))
        .plus(WEBHOOK_LAG);
  }

  /** No change if it gives the workload this role already. */
  List<Change> leadTo(IamRole role) {
    return live.map(now -> update(now, role)).orElseGet(() -> List.of(create(role)));
  }

  public Change delete() {
    String id = id().orElseThrow();
    return Change.delete(
        toString(),
        () -> {
          cluster.session().noteUnbound(toString());
          delete(cluster, id);
          live = Optional.empty();
        });
  }

  Problem inTheWay() {
    return new Problem(
        Reason.FOREIGN_OBJECT,
        "%s (%s) gives it the role %s, and is somebody else's. Delete it where it was made; or, to keep that role, name it in the manifest and allow it in spec.allowedRoles of the CoralAccount."
            .formatted(
                this,
                id().orElseThrow(),
                live.map(Association::target).or(this::roleArn).orElseThrow()));
  }

  @Override
  public String toString() {
    return "Pod Identity association of %s on %s".formatted(workload, cluster.name());
  }

  private Change create(IamRole role) {
    var request =
        CreatePodIdentityAssociationRequest.builder()
            .clusterName(cluster.name())
            .namespace(workload.namespace())
            .serviceAccount(workload.serviceAccount())
            .tags(owner.tags());
    return Change.create(
        toString(),
        List.of(FieldChange.set("roleArn", role.arn())),
        () ->
            bind(
                "CreatePodIdentityAssociation",
                role,
                eks ->
                    eks.createPodIdentityAssociation(request.roleArn(role.arn()).build())
                        .association()));
  }

  /** EKS keeps a field that is left out, and clears one that is empty. */
  private List<Change> update(PodIdentityAssociation now, IamRole role) {
    var request =
        UpdatePodIdentityAssociationRequest.builder()
            .clusterName(cluster.name())
            .associationId(now.associationId())
            .roleArn(role.arn());
    List<FieldChange> fields = new ArrayList<>();
    if (!leadsTo(role)) {
      fields.add(FieldChange.of("roleArn", now.roleArn(), role.arn()));
    }
    if (target(now) != null) {
      fields.add(FieldChange.of("targetRoleArn", target(now), null));
      request.targetRoleArn("");
    }
    // The trust policy tests the session tags, unless it is somebody else's.
    if (Boolean.TRUE.equals(now.disableSessionTags())
        && (role.isTaggedForOwner() || isMadeByOperator())) {
      fields.add(FieldChange.of("disableSessionTags", true, false));
      request.disableSessionTags(false);
      // EKS allows a session policy only without them.
      if (StringUtils.isNotEmpty(now.policy())) {
        fields.add(FieldChange.of("policy", now.policy(), null));
        request.policy("");
      }
    }
    return fields.isEmpty()
        ? List.of()
        : List.of(
            Change.update(
                toString(),
                fields,
                () ->
                    bind(
                        "UpdatePodIdentityAssociation",
                        role,
                        eks -> eks.updatePodIdentityAssociation(request.build()).association())));
  }

  private void bind(
      String operation, IamRole role, Function<EksClient, PodIdentityAssociation> request) {
    try {
      live = Optional.of(cluster.eks().call(operation, request));
    } catch (Interruption refusal) {
      throw unlessLag(refusal, role, cluster);
    }
  }

  /** EKS sees IAM's changes late, and words that as a mistake of the caller's. */
  static Interruption unlessLag(Interruption refusal, IamRole role, EksCluster cluster) {
    boolean fresh =
        role.created().filter(time -> time.plus(ROLE_LAG).isAfter(cluster.now())).isPresent();
    boolean lag =
        (fresh && refusal.getMessage().contains("Role provided in the request does not exist"))
            || (role.isTaggedForOwner()
                && refusal.getMessage().contains("Trust policy of the role provided is invalid"));
    return lag
        ? new StillWaiting(
            "Waiting for EKS to see the latest state of %s, which can take two minutes."
                .formatted(role))
        : refusal;
  }

  private static @Nullable String target(PodIdentityAssociation association) {
    String arn = association.targetRoleArn();
    return arn == null || arn.isEmpty() ? null : arn;
  }
}
