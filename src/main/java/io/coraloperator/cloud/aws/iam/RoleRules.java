package io.coraloperator.cloud.aws.iam;

import static java.util.stream.Collectors.joining;

import io.coraloperator.cloud.Ownership;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.stream.Stream;

/** What may be done to a role's trust and rights, which depends on whose the role is. */
final class RoleRules {
  private static final int MOST_REPORTED = 5;

  private RoleRules() {}

  /**
   * @param formerWayIn stays if the role has it, since running pods may still come in by it
   */
  static Finding.Needed trust(IamRole role, PolicyDocument wanted, PolicyDocument formerWayIn) {
    if (!role.exists()) {
      return Finding.needed(role.create(wanted));
    }
    PolicyDocument live = role.trust();
    PolicyDocument declared = live.covers(formerWayIn) ? wanted.plus(formerWayIn) : wanted;
    if (role.ownership() == Ownership.MADE) {
      return Finding.needed(
          Stream.concat(role.setTrust(declared).stream(), role.setTagsAndBoundary().stream())
              .toList());
    }
    return Finding.needed(role.setTrust(live.plus(wanted)))
        .then(extras("The trust policy of the adopted " + role, live.beyond(declared)));
  }

  static Finding policy(IamRole role, RoleRequest.InlinePolicy policy) {
    PolicyDocument wanted = policy.document().apply(role);
    PolicyDocument live = role.policy(policy.name());
    PolicyDocument allowed = live.without(policy.forbidden());
    return switch (role.ownership()) {
      case MADE -> Finding.needed(role.policies().set(policy.name(), wanted));
      case ADOPTED -> {
        List<Grant> extra = allowed.beyond(wanted);
        yield Finding.needed(
                role.policies().set(policy.name(), extra.isEmpty() ? wanted : allowed.plus(wanted)))
            .then(extras("The policy of the adopted " + role, extra));
      }
      case FOREIGN -> {
        if (!allowed.covers(live)) {
          throw new Problem(
              Reason.FOREIGN_OBJECT,
              "%s is somebody else's, and its inline policy %s has rights that the manifest rules out: %s. Remove them where the role is kept."
                  .formatted(
                      role,
                      policy.name(),
                      some(live.beyond(allowed).stream().map(Grant::action).distinct().toList())));
        }
        yield Finding.fine(
            "%s is somebody else's and is used as it is%s."
                .formatted(role, live.covers(wanted) ? "" : "; its owner must see to its rights"));
      }
    };
  }

  /** Policies that no manifest declares. */
  static Finding strays(IamRole role, List<String> declared, List<String> attached) {
    return switch (role.ownership()) {
      case MADE -> Finding.needed(strip(role, declared, attached));
      case ADOPTED ->
          extras(
              "The adopted " + role,
              Stream.concat(undeclared(role, declared), role.policies().attached().stream())
                  .map(name -> "the policy " + name)
                  .toList());
      case FOREIGN -> Finding.FINE;
    };
  }

  /** Takes the declared rights from a role, whoever made it. */
  static Stream<Change> revoke(IamRole role, List<String> declared) {
    return declared.stream()
        .filter(name -> !role.policy(name).isEmpty())
        .map(role.policies()::delete);
  }

  /**
   * Deletes a revoked role if the operator made it, and else only its reminders. IAM deletes no
   * role that has a policy.
   */
  static Stream<Change> discard(IamRole role, List<String> declared) {
    return role.ownership() == Ownership.MADE
        ? Stream.concat(strip(role, declared, List.of()).stream(), Stream.of(role.delete()))
        : role.forget("").stream();
  }

  static List<Change> strip(IamRole role, List<String> declared, List<String> attached) {
    return Stream.concat(
            undeclared(role, declared).map(role.policies()::delete),
            role.policies().attached().stream()
                .filter(arn -> !attached.contains(arn))
                .map(role.policies()::detach))
        .toList();
  }

  private static Stream<String> undeclared(IamRole role, List<String> declared) {
    return role.policies().inlineNames().stream()
        .filter(name -> declared.stream().noneMatch(name::equalsIgnoreCase));
  }

  private static Finding extras(String holder, List<?> extra) {
    return extra.isEmpty()
        ? Finding.FINE
        : Finding.fine(
            "%s has more than it needs, which is left: %s.".formatted(holder, some(extra)));
  }

  private static String some(List<?> items) {
    return items.stream().limit(MOST_REPORTED).map(Object::toString).collect(joining("; "))
        + (items.size() > MOST_REPORTED ? "; and " + (items.size() - MOST_REPORTED) + " more" : "");
  }
}
