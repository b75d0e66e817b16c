package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ManagedStatus;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.StatusCondition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the operator found of a CoralCluster. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record ClusterStatus(
    @Nullable Long observedGeneration,
    @Nullable List<StatusCondition> conditions,
    @Nullable List<PlannedChange> plan,
    @Nullable String lastHandledReconcileAt,
    @Nullable ClaimRecord claim,
    @Nullable RemovalRecord removal,
    @Nullable RolloutRecord rollout,
    @JsonPropertyDescription("EKS, AKS, OKE, or None for a cluster with no clusterResourceId.")
        @Nullable String cloud,
    @JsonPropertyDescription("The API server that the operator last reached.")
        @Nullable String endpoint,
    @JsonPropertyDescription("The Kubernetes version that the cloud reports.")
        @Nullable String kubernetesVersion,
    @JsonPropertyDescription("OKE: the compartment in which the cluster was last seen.")
        @Nullable String compartmentId,
    @JsonPropertyDescription("AKS: the client id of the agent's managed identity.")
        @Nullable String clientId,
    @JsonPropertyDescription("AKS: the GUID of the role assigned to the agent.")
        @Nullable String roleDefinitionId,
    @JsonPropertyDescription("EKS: the agent's IAM role.") @Nullable String roleArn,
    @JsonPropertyDescription("What an adopted identity keeps while the manifest does not say.")
        @Nullable AdoptedSettings adopted,
    @JsonPropertyDescription("The chart version of the installed agent.")
        @Nullable String agentVersion,
    @JsonPropertyDescription("The agent's Helm release, once this resource manages it.")
        @Nullable ReleaseRecord release,
    @JsonPropertyDescription("A fingerprint of the connect token that the agent has used up.")
        @Nullable String spentToken,
    @JsonPropertyDescription("How far a disconnect has come.")
        @Nullable DisconnectRecord disconnect)
    implements ManagedStatus {

  public static final ClusterStatus NONE =
      new ClusterStatus(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null,
          null, null, null, null);

  @Override
  public boolean showsWork() {
    return release != null || roleArn != null || clientId != null;
  }

  /** A plan adopts no identity, and starts none of a disconnect's waits. */
  @Override
  public ClusterStatus withoutProgressSince(@Nullable ManagedStatus last) {
    return new ClusterStatus(
        observedGeneration,
        conditions,
        plan,
        lastHandledReconcileAt,
        claim,
        removal,
        rollout,
        cloud,
        endpoint,
        kubernetesVersion,
        compartmentId,
        clientId,
        roleDefinitionId,
        roleArn,
        adopted != null && last instanceof ClusterStatus before ? before.adopted : null,
        agentVersion,
        release,
        spentToken,
        null);
  }
}
