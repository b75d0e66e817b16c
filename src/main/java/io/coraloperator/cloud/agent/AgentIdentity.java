package io.coraloperator.cloud.agent;

import io.coraloperator.api.cluster.AdoptedSettings;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.helm.workload.Restart;
import io.coraloperator.helm.workload.RestartRule;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The agent's identity in one cloud, for one reconcile. Building it, or its steps, reads nothing.
 * The reconciler adds the needs that all steps share, and their condition.
 */
public interface AgentIdentity {

  /**
   * What must exist before the chart goes in. The step for the identity itself is {@code owning}.
   */
  List<Step> grant();

  /**
   * How the agent's pod gets the identity. Asked once the steps of {@link #grant} have not failed.
   */
  Binding binding();

  /** Puts back minimums lowered under rights that the agent no longer has. Free once settled. */
  List<Step> endLowering();

  /** What goes once the agent runs with {@link #binding}: the way it used to get its identity. */
  default List<Step> retire() {
    return List.of();
  }

  /**
   * Tags an adopted identity as the operator's own. Its plan also lists what the next reconcile
   * then takes away.
   */
  Step own();

  /** Puts back every lowered minimum. It reads afresh, and a cluster that is gone has none. */
  List<Step> restoreMinimums();

  /**
   * Takes Coral's rights away and removes what the operator made, also of a cluster that is gone.
   */
  List<Step> revoke();

  /** How long a running agent may keep its rights after {@link #revoke}. */
  Duration revocationDelay();

  /** What this reconcile has seen of the identity. It reads nothing; unknown parts are null. */
  Outputs outputs();

  /** The identity's part of the status. */
  record Outputs(
      @Nullable String clientId,
      @Nullable String roleDefinitionId,
      @Nullable String roleArn,
      @Nullable AdoptedSettings adopted) {}

  /**
   * What the cloud's admission webhook needs, and what it then gives a new pod.
   *
   * @param annotation the service account's annotation; null for Pod Identity
   * @param variable the environment variable that shows a pod to have the identity
   * @param value the annotation's and the variable's value, or {@link FieldChange#KNOWN_LATER} in a
   *     plan. For Pod Identity, the association's id and role, which the variable does not hold
   * @param effectiveAt from when a new pod is sure to get it
   */
  record Binding(
      @Nullable String annotation,
      String variable,
      String value,
      Instant effectiveAt,
      RestartRule restart) {

    public Restart.Injection injection() {
      return new Restart.Injection(variable, value, annotation != null, effectiveAt, restart);
    }
  }

  /**
   * What the reconciler knows of the agent as it is.
   *
   * @param lowerMinimums as declared; empty when unset
   * @param live the cluster's objects. A cluster that cannot be reached must not hold up {@link
   *     #revoke}
   * @param adoptedAgent whether somebody else installed the agent's release
   * @param remembered what earlier reconciles saw of the identity
   */
  record Situation(
      ClusterConnection cluster,
      Optional<Boolean> lowerMinimums,
      LiveObjects live,
      BooleanSupplier adoptedAgent,
      Supplier<Outputs> remembered) {}

  /**
   * How one cloud gives the agent an identity.
   *
   * @param annotation the service account's annotation that can name it, which is the operator's to
   *     set
   */
  record Provider(String annotation, BiFunction<Situation, ClusterId, AgentIdentity> open) {}

  /** Empty if the agent has no identity in the cluster's cloud, or the cluster has no cloud. */
  static Optional<Provider> providerFor(ClusterConnection cluster) {
    return cluster.cloud().flatMap(Cloud::agentIdentities);
  }

  static Optional<AgentIdentity> of(Situation situation) {
    ClusterConnection cluster = situation.cluster();
    return providerFor(cluster)
        .map(
            provider ->
                provider
                    .open()
                    .apply(situation, cluster.resource().getSpec().clusterId().orElseThrow()));
  }
}
