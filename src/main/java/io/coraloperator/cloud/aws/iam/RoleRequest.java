package io.coraloperator.cloud.aws.iam;

import io.coraloperator.api.cluster.EksOptions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What a manifest asks of the role for one service account, and what is known of the role so far.
 *
 * @param purpose empty for the agent. An add-on gives its own, so that it can claim no other's role
 * @param defaultNames tried in order when no role is named and none is in use
 * @param declaredName the role that the manifest names
 * @param identity as declared; empty keeps what an adopted role has
 * @param defaultIdentity for a role that is new, or shows no sign of either
 * @param lastRoleArn from the status. It is only a hint, since it may have been lost
 */
public record RoleRequest(
    AccountRoles account,
    String purpose,
    List<String> defaultNames,
    Optional<String> declaredName,
    Optional<EksOptions.Identity> identity,
    Supplier<EksOptions.Identity> defaultIdentity,
    Optional<String> lastRoleArn,
    List<InlinePolicy> policies) {
  Workload workload() {
    return account.workload();
  }

  /**
   * Rights that the role should have.
   *
   * @param forbidden the grants that even an adopted role may not keep in this policy
   */
  public record InlinePolicy(
      String name, Function<IamRole, PolicyDocument> document, Predicate<Grant> forbidden) {}
}
