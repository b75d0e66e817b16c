package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.account.AwsAccess;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.Tags;
import io.coraloperator.cloud.aws.Owner;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.plan.Change;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.iam.model.IamException;
import software.amazon.awssdk.services.iam.model.Role;
import software.amazon.awssdk.services.iam.model.Tag;

/**
 * An IAM role, or the free name of one, for one reconcile. It reads each part once and remembers
 * its own writes, because IAM shows them late.
 */
public final class IamRole {
  /**
   * Starts a reminder of a role that is to replace this one. A tag has no comma, and a name no
   * slash.
   */
  static final String SUCCESSOR = "successor:";

  /** The same, of a role that this one is replacing. */
  static final String PREDECESSOR = "predecessor:";

  private final Owner owner;
  private final Service<IamClient> iam;
  private final String name;

  private RolePolicies policies;
  private final Map<String, String> tags = Tags.anyCase(Map.of());
  private @Nullable Role live;
  private boolean lostClusterTag;
  private PolicyDocument trust = PolicyDocument.EMPTY;

  private IamRole(Owner owner, String name) {
    this.owner = owner;
    this.iam = owner.cluster().session().iam;
    this.name = name;
    policies = new RolePolicies(iam, name, true);
  }

  /** {@code inUse} says whether a role with no cluster tag is this owner's all the same. */
  static IamRole read(Owner owner, String name, Predicate<IamRole> inUse) {
    var role = new IamRole(owner, name);
    role.iam
        .find("GetRole", client -> get(client, name))
        .flatMap(found -> found)
        .ifPresent(
            found -> {
              role.live = found;
              role.policies = new RolePolicies(role.iam, name, false);
              role.trust = PolicyDocument.decode(found.assumeRolePolicyDocument());
              found.tags().forEach(tag -> role.tags.put(tag.key(), tag.value()));
            });
    role.lostClusterTag = owner.lostClusterTag(role.tags) && inUse.test(role);
    return role;
  }

  /** No role has a name that IAM refuses, so such a name must not hold up a deletion. */
  private static Optional<Role> get(IamClient client, String name) {
    try {
      return Optional.of(client.getRole(request -> request.roleName(name)).role());
    } catch (IamException e) {
      if ("ValidationError".equals(e.awsErrorDetails().errorCode())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public String arn() {
    return live == null ? owner.cluster().iamArn("role/" + name) : live.arn();
  }

  public boolean exists() {
    return live != null;
  }

  public Ownership ownership() {
    return !exists() || lostClusterTag ? Ownership.MADE : owner.of(tags);
  }

  /** Empty if the role has no inline policy of this name. */
  public PolicyDocument policy(String policyName) {
    return policies.inline(policyName);
  }

  /** A tag in which the operator remembers unfinished work, where no crash can lose it. */
  public Optional<String> reminder(String key) {
    return Optional.ofNullable(tags.get(Owner.PREFIX + key));
  }

  public Change remind(String key, Supplier<String> value) {
    String tag = Owner.PREFIX + key;
    return Change.update(
        toString(),
        List.of(FieldChange.of("tags." + tag, tags.get(tag), FieldChange.KNOWN_LATER)),
        () -> tag(Map.of(tag, value.get())));
  }

  /** Drops the reminders whose keys start like this, unless the role is somebody else's. */
  public List<Change> forget(String start) {
    List<String> keys = reminders(start);
    return update(
        keys.stream().map(key -> FieldChange.of("tags." + key, tags.get(key), null)).toList(),
        () -> {
          iam.delete(
              "UntagRole",
              client -> client.untagRole(request -> request.roleName(name).tagKeys(keys)));
          keys.forEach(tags::remove);
        });
  }

  @Override
  public String toString() {
    return "IAM role " + name;
  }

  boolean isTaggedForOwner() {
    return exists() && ownership() != Ownership.FOREIGN;
  }

  String name() {
    return name;
  }

  Optional<Instant> created() {
    return Optional.ofNullable(live).map(Role::createDate);
  }

  /** The names of the roles that the operator has begun to replace this one with. */
  List<String> successors() {
    return namesAfter(SUCCESSOR);
  }

  List<String> predecessors() {
    return namesAfter(PREDECESSOR);
  }

  boolean follows(IamRole former) {
    return predecessors().stream().anyMatch(former.name::equalsIgnoreCase);
  }

  Change notePredecessor(IamRole former) {
    String tag = Owner.PREFIX + PREDECESSOR + former.name.replace(',', '/');
    return Change.record(toString(), () -> tag(Map.of(tag, owner.cluster().now().toString())));
  }

  boolean precedes(IamRole next) {
    return successors().stream().anyMatch(next.name::equalsIgnoreCase);
  }

  Change noteSuccessor(IamRole next) {
    return remind(SUCCESSOR + next.name.replace(',', '/'), () -> owner.cluster().now().toString());
  }

  RolePolicies policies() {
    return policies;
  }

  PolicyDocument trust() {
    return trust;
  }

  /** The tags go in the create call, so the role is known as ours even if the reply is lost. */
  Change create(PolicyDocument wanted) {
    List<FieldChange> fields =
        Stream.of(wanted.changesFrom(trust, "trust"), tagChanges(), boundaryChange())
            .flatMap(List::stream)
            .toList();
    return Change.create(
        toString(),
        fields,
        () -> {
          live =
              iam.call(
                      "CreateRole",
                      client ->
                          client.createRole(
                              request ->
                                  request
                                      .roleName(name)
                                      .assumeRolePolicyDocument(wanted.toJson())
                                      .permissionsBoundary(boundary().orElse(null))
                                      .tags(sdkTags(owner.tags()))))
                  .role();
          trust = wanted;
          tags.putAll(owner.tags());
        });
  }

  /** No change if the trust means this already. */
  List<Change> setTrust(PolicyDocument wanted) {
    return update(
        wanted.changesFrom(trust, "trust"),
        () -> {
          iam.write(
              "UpdateAssumeRolePolicy",
              client ->
                  client.updateAssumeRolePolicy(
                      request -> request.roleName(name).policyDocument(wanted.toJson())));
          trust = wanted;
        });
  }

  /** Others' tags stay, and so does a boundary that the account does not speak of. */
  List<Change> setTagsAndBoundary() {
    return Stream.of(
            update(tagChanges(), () -> tag(owner.tags())),
            update(
                boundaryChange(),
                () ->
                    iam.write(
                        "PutRolePermissionsBoundary",
                        client ->
                            client.putRolePermissionsBoundary(
                                request ->
                                    request
                                        .roleName(name)
                                        .permissionsBoundary(boundary().orElseThrow())))))
        .flatMap(List::stream)
        .toList();
  }

  Change delete() {
    return Change.delete(
        toString(),
        () -> {
          iam.delete("DeleteRole", client -> client.deleteRole(request -> request.roleName(name)));
          live = null;
        });
  }

  private List<String> namesAfter(String start) {
    return reminders(start).stream()
        .map(key -> key.substring(key.indexOf(':') + 1).replace('/', ','))
        .toList();
  }

  private List<String> reminders(String start) {
    return isTaggedForOwner()
        ? tags.keySet().stream()
            .filter(key -> key.startsWith(Owner.PREFIX + start) && !key.equals(Owner.PURPOSE_TAG))
            .toList()
        : List.of();
  }

  private List<Change> update(List<FieldChange> fields, Runnable write) {
    return fields.isEmpty() ? List.of() : List.of(Change.update(toString(), fields, write));
  }

  private void tag(Map<String, String> more) {
    iam.write(
        "TagRole", client -> client.tagRole(request -> request.roleName(name).tags(sdkTags(more))));
    tags.putAll(more);
  }

  private List<FieldChange> tagChanges() {
    return owner.tags().entrySet().stream()
        .filter(tag -> !tag.getValue().equals(tags.get(tag.getKey())))
        .map(tag -> FieldChange.of("tags." + tag.getKey(), tags.get(tag.getKey()), tag.getValue()))
        .toList();
  }

  private List<FieldChange> boundaryChange() {
    String now =
        live == null || live.permissionsBoundary() == null
            ? null
            : live.permissionsBoundary().permissionsBoundaryArn();
    return boundary()
        .filter(wanted -> !wanted.equals(now))
        .map(wanted -> FieldChange.of("permissionsBoundary", now, wanted))
        .stream()
        .toList();
  }

  private Optional<String> boundary() {
    return Optional.ofNullable(owner.cluster().account().getSpec().aws())
        .map(AwsAccess::permissionsBoundary)
        .map(String::strip);
  }

  static List<Tag> sdkTags(Map<String, String> tags) {
    return tags.entrySet().stream()
        .map(tag -> Tag.builder().key(tag.getKey()).value(tag.getValue()).build())
        .toList();
  }
}
