package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.azure.Scopes;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.regex.Pattern;

/** Checks {@code aks.roleAssignableScopes} against the account's boundary. */
final class AssignableScopes {
  private static final Pattern SCOPE =
      Pattern.compile(
          "(?i)/subscriptions/\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}(/resourceGroups/[-_.()\\p{L}\\p{N}]*[-_()\\p{L}\\p{N}])?"
              + "|/providers/Microsoft[.]Management/managementGroups/[-\\w.()]*[-\\w()]");

  private AssignableScopes() {}

  static List<String> checked(List<String> declared, ClusterId.Aks cluster, AccountSpec account) {
    List<String> scopes = declared.stream().map(s -> s.strip().replaceAll("(?<=.)/$", "")).toList();
    for (String scope : scopes) {
      if (!SCOPE.matcher(scope).matches()) {
        throw new Problem(
            Reason.INVALID_SPEC,
            "spec.aks.roleAssignableScopes holds \"%s\". Give the id of a subscription (/subscriptions/ID), a resource group or a management group."
                .formatted(scope));
      }
      if (!allowed(scope, cluster, account)) {
        throw new Problem(
            Reason.ACCOUNT_NOT_ALLOWED,
            "spec.aks.roleAssignableScopes holds %s, where the CoralAccount allows no cluster. Remove it, or have the account's owner add clusters there to spec.allowedClusters."
                .formatted(scope));
      }
    }
    return scopes;
  }

  /** A scope may be named if a cluster that the account allows would add it anyway. */
  private static boolean allowed(String scope, ClusterId.Aks cluster, AccountSpec account) {
    if (account.allowedClusters().isEmpty()) {
      return true;
    }
    return Scopes.subscriptionOf(scope)
        .filter(
            subscription ->
                account.allowsCluster(
                        new ClusterId.Aks(subscription, cluster.resourceGroup(), cluster.name()))
                    || account.allowedClusters().stream()
                        .flatMap(pattern -> Scopes.subscriptionOf(pattern.strip()).stream())
                        .anyMatch(subscription::equals))
        .isPresent();
  }
}
