package io.coraloperator.cloud;

import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.helm.Chart;
import io.coraloperator.plan.RunContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * All that the operator needs of one cloud. Each cloud has one singleton that implements this, and
 * is given only the ids and clusters of its own {@link #service}.
 */
public interface Cloud {
  /** As {@link ClusterId#service} names it. */
  String service();

  /** The part of a CoralAccount that holds this cloud's credentials. */
  CloudSection section();

  /**
   * Asks whether the cloud accepts the account's credentials, in one call that needs no right. A
   * cluster only lends its region, which the credentials and the network are meant for.
   */
  SignInRecord verify(CoralAccount account, Optional<ClusterId> cluster, RunContext context);

  /** The cluster through this account. It is not read yet, and may not exist. */
  CloudCluster open(CoralAccount account, ClusterId id, ClusterStatus last, RunContext context);

  /**
   * A short-lived login for a registry of this cloud that the account lists. Empty if the cloud has
   * none.
   */
  default Optional<Chart.Login> registryLogin(
      CoralAccount account, String host, RunContext context) {
    return Optional.empty();
  }

  /** Signs in as the person who runs this process, to find what exists. */
  Survey survey(Search search);

  /** Empty where Coral's agent needs no rights in the cloud. */
  default Optional<AgentIdentity.Provider> agentIdentities() {
    return Optional.empty();
  }

  /** How long a pool's routine check must wait for rate limits. Zero for another cloud's pool. */
  default Duration postponement(CoralNodePool pool) {
    return Duration.ZERO;
  }

  /** A service's rights and values on this cloud. Empty if it does not run here. */
  default Optional<ServiceAccess> serviceAccess(InstalledService service) {
    return Optional.empty();
  }

  /** Gives any chart the existing identity that its manifest names. Empty if this cloud cannot. */
  default Optional<ServiceAccess> chartAccess(InstalledChart chart) {
    return Optional.empty();
  }

  /** An add-on that the cloud itself provides. Empty if it has no such thing. */
  default Optional<Addon> addon(AddonContext context) {
    return Optional.empty();
  }

  /** The name of this cloud's own add-on that can run the same service as this one. */
  default Optional<String> managedTwin(String addonName) {
    return Optional.empty();
  }

  /** The annotations and variables that give a pod a role, which free Helm values may not hold. */
  default List<String> roleSettings() {
    return List.of();
  }
}
