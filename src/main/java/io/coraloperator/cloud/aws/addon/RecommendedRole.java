package io.coraloperator.cloud.aws.addon;

import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.addon.ManagedAddonSpec;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.cloud.aws.iam.ManagedAddonRole;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Gives a managed add-on that names no role one with the policies that EKS recommends, if the
 * account allows them.
 */
final class RecommendedRole {
  final ManagedAddonRole role;
  private final AccountSpec account;
  private final String accountName;
  private final ManagedAddonSpec spec;
  private final EksAddon api;

  RecommendedRole(EksCluster cluster, ManagedAddonSpec spec, EksAddon api) {
    this.role = new ManagedAddonRole(cluster, spec.name());
    this.account = cluster.account().getSpec();
    this.accountName = cluster.account().getMetadata().getName();
    this.spec = spec;
    this.api = api;
  }

  /** Whether the account speaks of such roles at all. */
  boolean isOffered() {
    return account.allowedAddonPolicies() != null;
  }

  /** By service account. Empty unless all the policies are allowed. */
  Map<String, String> podRoles(String version) {
    List<EksAddon.Need> needs = isOffered() ? needs(version) : List.of();
    return policies(needs).stream().allMatch(account::allowsAddonPolicy)
        ? needs.stream()
            .collect(
                Collectors.toMap(
                    EksAddon.Need::serviceAccount,
                    _ -> role.arn(),
                    (first, _) -> first,
                    TreeMap::new))
        : Map.of();
  }

  boolean isIn(EksAddon.Settings settings) {
    return settings.podRoles().containsValue(role.arn())
        || settings.irsaRole().equals(Optional.of(role.arn()));
  }

  /** Refuses an upgrade that would cost the add-on the role that it works with. */
  void requireKept(EksAddon.Settings live, String version) {
    List<String> refused =
        policies(needs(version)).stream()
            .filter(policy -> !account.allowsAddonPolicy(policy))
            .toList();
    if (!refused.isEmpty() && !podRoles(live.version()).isEmpty()) {
      throw new Problem(
          Reason.ROLE_NOT_ALLOWED,
          "Version %s of the %s needs %s, so it is not upgraded. Add that to spec.allowedAddonPolicies of CoralAccount %s, or name a role in spec.role.arn."
              .formatted(version, api, String.join(" and ", refused), accountName));
    }
  }

  Finding ensure(String version) {
    return role.exactly(podRoles(version).keySet(), policies(needs(version)));
  }

  /** The nodes' own role may have the policies, and EKS does not say, so this is no failure. */
  String lackIn(EksAddon.Live live) {
    EksAddon.Settings settings = live.settings();
    if (settings.irsaRole().isPresent()
        || !settings.podRoles().isEmpty()
        || !(Read.of(() -> policies(needs(settings.version())))
            instanceof Read.Found(List<String> policies))
        || policies.isEmpty()) {
      return "";
    }
    return "The %s has no role, and cannot work unless its nodes' role has %s. Name a role in spec.role.arn%s."
        .formatted(
            api,
            String.join(" and ", policies),
            live.madeByOperator()
                ? ", or add that to spec.allowedAddonPolicies of CoralAccount " + accountName
                : "");
  }

  private List<EksAddon.Need> needs(String version) {
    return api.needs(version).stream()
        .filter(
            need ->
                !need.policies().isEmpty()
                    && (spec.serviceAccount() == null
                        || spec.serviceAccount().equals(need.serviceAccount())))
        .toList();
  }

  private static List<String> policies(List<EksAddon.Need> needs) {
    return needs.stream().flatMap(need -> need.policies().stream()).distinct().sorted().toList();
  }
}
