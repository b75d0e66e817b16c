package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.iam.model.CreatePolicyRequest;
import software.amazon.awssdk.services.iam.model.Policy;

/**
 * A policy of the operator's own, given to roles inline or as a managed policy of the same name.
 */
public final class OwnPolicy {
  private final Supplier<EksCluster> cluster;
  private final String purpose;
  private final String name;
  private final String arn;
  private final Lazy<Optional<Policy>> managed = new Lazy<>(this::read);

  public OwnPolicy(Supplier<EksCluster> cluster, ClusterId.Eks id, String purpose) {
    this.cluster = cluster;
    this.purpose = purpose;
    // IAM's names span all regions and hold 64 characters, and a cluster's name can be longer.
    name =
        StringUtils.left("coral-%s-%s".formatted(purpose, id.name()), 55)
            + "-"
            + Text.fingerprint(id.toString(), 8);
    arn = "arn:%s:iam::%s:policy/%s".formatted(id.partition(), id.account(), name);
  }

  /** Also the name of the role that the operator makes for the same purpose. */
  public String name() {
    return name;
  }

  public String arn() {
    return arn;
  }

  /** The role with this ARN, if the cluster's own AWS account has it. */
  public Optional<IamRole> existingRole(String roleArn) {
    return Optional.of(roleArn)
        .filter(text -> text.startsWith(cluster.get().iamArn("role/")))
        .map(text -> IamRole.read(owner(), StringUtils.substringAfterLast(text, '/'), _ -> false))
        .filter(role -> role.exists() && role.arn().equalsIgnoreCase(roleArn));
  }

  /** The managed policy itself, granting exactly this. */
  public List<Change> define(PolicyDocument wanted) {
    if (managed.get().isEmpty()) {
      return List.of(
          Change.create(
              toString(),
              wanted.changesFrom(PolicyDocument.EMPTY, "policy"),
              () -> create(wanted)));
    }
    Policy live = managed.get().orElseThrow();
    if (!isOurs(live)) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s exists and is somebody else's. Delete it, or set role.policy to Inline."
              .formatted(this));
    }
    List<FieldChange> fields = wanted.changesFrom(document(live), "policy");
    return fields.isEmpty()
        ? List.of()
        : List.of(Change.update(toString(), fields, () -> addVersion(wanted)));
  }

  public List<Change> attachTo(IamRole role) {
    return role.policies().attached().contains(arn)
        ? List.of()
        : List.of(role.policies().attach(arn));
  }

  public List<Change> detachFrom(IamRole role) {
    return role.policies().attached().contains(arn)
        ? List.of(role.policies().detach(arn))
        : List.of();
  }

  public List<Change> inlineIn(IamRole role, PolicyDocument wanted) {
    return role.policies().set(name, wanted);
  }

  public List<Change> removeInlineFrom(IamRole role) {
    return RoleRules.revoke(role, List.of(name)).toList();
  }

  /**
   * Deletes the managed policy, if the operator made it. IAM deletes none that a role still has.
   */
  public Step removal() {
    return new Step(
        "the managed IAM policy",
        () ->
            managed.get().filter(this::isOurs).isEmpty()
                ? Finding.FINE
                : Finding.needed(
                    Stream.concat(detachments(), Stream.of(Change.delete(toString(), this::delete)))
                        .toList()));
  }

  @Override
  public String toString() {
    return "IAM policy " + name;
  }

  private void create(PolicyDocument wanted) {
    var request =
        CreatePolicyRequest.builder()
            .policyName(name)
            .policyDocument(wanted.toJson())
            .tags(IamRole.sdkTags(owner().tags()))
            .build();
    managed.set(Optional.of(iam().call("CreatePolicy", iam -> iam.createPolicy(request).policy())));
  }

  private PolicyDocument document(Policy live) {
    var answer =
        iam()
            .call(
                "GetPolicyVersion",
                iam ->
                    iam.getPolicyVersion(
                        request -> request.policyArn(arn).versionId(live.defaultVersionId())));
    return PolicyDocument.decode(answer.policyVersion().document());
  }

  private void addVersion(PolicyDocument wanted) {
    dropOldVersions();
    iam()
        .write(
            "CreatePolicyVersion",
            iam ->
                iam.createPolicyVersion(
                    request ->
                        request.policyArn(arn).policyDocument(wanted.toJson()).setAsDefault(true)));
  }

  private Stream<Change> detachments() {
    return iam()
        .call(
            "ListEntitiesForPolicy",
            iam ->
                iam
                    .listEntitiesForPolicyPaginator(request -> request.policyArn(arn))
                    .policyRoles()
                    .stream()
                    .toList())
        .stream()
        .map(holder -> new RolePolicies(iam(), holder.roleName(), false).detach(arn));
  }

  private void delete() {
    dropOldVersions();
    iam().delete("DeletePolicy", iam -> iam.deletePolicy(request -> request.policyArn(arn)));
  }

  /** A policy holds five versions, and is deleted only with one. */
  private void dropOldVersions() {
    iam()
        .call(
            "ListPolicyVersions",
            iam ->
                iam
                    .listPolicyVersionsPaginator(request -> request.policyArn(arn))
                    .versions()
                    .stream()
                    .toList())
        .stream()
        .filter(version -> !version.isDefaultVersion())
        .forEach(
            old ->
                iam()
                    .delete(
                        "DeletePolicyVersion",
                        iam ->
                            iam.deletePolicyVersion(
                                request -> request.policyArn(arn).versionId(old.versionId()))));
  }

  private boolean isOurs(Policy policy) {
    return owner()
            .of(
                policy.tags().stream()
                    .collect(Collectors.toMap(tag -> tag.key(), tag -> tag.value())))
        == Ownership.MADE;
  }

  private Optional<Policy> read() {
    return iam()
        .find("GetPolicy", iam -> iam.getPolicy(request -> request.policyArn(arn)).policy());
  }

  private Owner owner() {
    return new Owner(cluster.get(), purpose);
  }

  private Service<IamClient> iam() {
    return cluster.get().session().iam;
  }
}
