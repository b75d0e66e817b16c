package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ManagedStatus;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.StatusCondition;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the operator found of a CoralAddon. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AddonStatus(
    @Nullable Long observedGeneration,
    @Nullable List<StatusCondition> conditions,
    @Nullable List<PlannedChange> plan,
    @Nullable String lastHandledReconcileAt,
    @Nullable ClaimRecord claim,
    @Nullable RemovalRecord removal,
    @Nullable RolloutRecord rollout,
    @JsonPropertyDescription("Which add-on this is.") @Nullable String addon,
    @JsonPropertyDescription("The installed version of the chart or of the managed add-on.")
        @Nullable String version,
    @JsonPropertyDescription("The version that managed.version stands for.")
        @Nullable String resolvedVersion,
    @JsonPropertyDescription("The add-on's IAM role.") @Nullable String roleArn,
    @JsonPropertyDescription("The managed identity on which the add-on has a federated credential.")
        @Nullable String managedIdentity,
    @JsonPropertyDescription("The API server in which the release is.") @Nullable String endpoint,
    @JsonPropertyDescription("The Helm release, once this resource manages it.")
        @Nullable ReleaseRecord release,
    @JsonPropertyDescription("What was last asked of EKS for a managed add-on.")
        @Nullable Request lastRequest,
    @JsonPropertyDescription("The roles that were given the Fargate logging policy.")
        @Nullable List<String> executionRoleArns,
    @JsonPropertyDescription("During a deletion, since when the cloud has not had the cluster.")
        @Nullable String clusterNotFoundSince)
    implements ManagedStatus {
  public static final AddonStatus NONE =
      new AddonStatus(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null,
          null, null);

  @Override
  public boolean showsWork() {
    return release != null
        || version != null
        || executionRoleArns != null
        || condition("Ready").filter(StatusCondition::holds).isPresent();
  }

  /** A create or an update. One that has failed is not made again. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Request(
      @JsonPropertyDescription(
              "Changes with the spec, the resolved version and each request for a reconcile.")
          @Required
          String fingerprint,
      @JsonPropertyDescription("EKS's id of the update.") @Nullable String updateId) {}
}
