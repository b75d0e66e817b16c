package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.aws.Service;
import io.coraloperator.plan.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.iam.model.AttachedPolicy;

/** The inline and attached policies of one role, for one reconcile. */
final class RolePolicies {
  private final Service<IamClient> iam;
  private final String role;
  private final boolean bare;
  private final Map<String, PolicyDocument> known = new HashMap<>();

  /** A {@code bare} role did not exist when the reconcile began, so there is nothing to read. */
  RolePolicies(Service<IamClient> iam, String role, boolean bare) {
    this.iam = iam;
    this.role = role;
    this.bare = bare;
  }

  /** Empty if the role has no inline policy of this name. */
  PolicyDocument inline(String policyName) {
    return known.computeIfAbsent(
        policyName,
        _ ->
            bare
                ? PolicyDocument.EMPTY
                : iam.find(
                        "GetRolePolicy",
                        client ->
                            client
                                .getRolePolicy(
                                    request -> request.roleName(role).policyName(policyName))
                                .policyDocument())
                    .map(PolicyDocument::decode)
                    .orElse(PolicyDocument.EMPTY));
  }

  List<String> inlineNames() {
    return list(
        "ListRolePolicies",
        client ->
            client
                .listRolePoliciesPaginator(request -> request.roleName(role))
                .policyNames()
                .stream());
  }

  List<String> attached() {
    return list(
        "ListAttachedRolePolicies",
        client ->
            client
                .listAttachedRolePoliciesPaginator(request -> request.roleName(role))
                .attachedPolicies()
                .stream()
                .map(AttachedPolicy::policyArn));
  }

  /** No change if the policy means this already. */
  List<Change> set(String policyName, PolicyDocument wanted) {
    PolicyDocument now = inline(policyName);
    if (wanted.meansTheSameAs(now)) {
      return List.of();
    }
    return List.of(
        new Change(
            now.isEmpty() ? Change.Action.CREATE : Change.Action.UPDATE,
            describe(policyName),
            wanted.changesFrom(now, "policy"),
            () -> {
              iam.write(
                  "PutRolePolicy",
                  client ->
                      client.putRolePolicy(
                          request ->
                              request
                                  .roleName(role)
                                  .policyName(policyName)
                                  .policyDocument(wanted.toJson())));
              known.put(policyName, wanted);
            }));
  }

  Change delete(String policyName) {
    return Change.delete(
        describe(policyName),
        () -> {
          iam.delete(
              "DeleteRolePolicy",
              client ->
                  client.deleteRolePolicy(
                      request -> request.roleName(role).policyName(policyName)));
          known.put(policyName, PolicyDocument.EMPTY);
        });
  }

  Change attach(String policyArn) {
    return Change.update(
        "IAM role " + role,
        List.of(FieldChange.set("attachedPolicy", policyArn)),
        () ->
            iam.write(
                "AttachRolePolicy",
                client ->
                    client.attachRolePolicy(
                        request -> request.roleName(role).policyArn(policyArn))));
  }

  Change detach(String policyArn) {
    return Change.update(
        "IAM role " + role,
        List.of(FieldChange.of("attachedPolicy", policyArn, null)),
        () ->
            iam.delete(
                "DetachRolePolicy",
                client ->
                    client.detachRolePolicy(
                        request -> request.roleName(role).policyArn(policyArn))));
  }

  private List<String> list(String operation, Function<IamClient, Stream<String>> pages) {
    return bare
        ? List.of()
        : iam.find(operation, client -> pages.apply(client).toList()).orElse(List.of());
  }

  private String describe(String policyName) {
    return "inline policy %s of IAM role %s".formatted(policyName, role);
  }
}
