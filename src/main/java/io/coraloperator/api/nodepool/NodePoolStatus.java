package io.coraloperator.api.nodepool;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ManagedStatus;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.StatusCondition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the operator found of a CoralNodePool. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record NodePoolStatus(
    @Nullable Long observedGeneration,
    @Nullable List<StatusCondition> conditions,
    @Nullable List<PlannedChange> plan,
    @Nullable String lastHandledReconcileAt,
    @Nullable ClaimRecord claim,
    @Nullable RemovalRecord removal,
    @Nullable RolloutRecord rollout,
    @JsonPropertyDescription("The manifest's size, such as 3, or its bounds, such as 4-12.")
        @Nullable String declaredSize,
    @JsonPropertyDescription("The pool as its cloud last reported it.") @Nullable Live live,
    @JsonPropertyDescription("The cloud's id of the write that is under way.")
        @Nullable String operation,
    @JsonPropertyDescription(
            "During a deletion, when the cloud first said that the cluster does not exist.")
        @Nullable String notFoundSince)
    implements ManagedStatus {

  public static final NodePoolStatus NONE =
      new NodePoolStatus(null, null, null, null, null, null, null, null, null, null, null);

  @Override
  public boolean showsWork() {
    return live != null || operation != null;
  }

  /** A pool as its cloud reports it. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Live(
      @JsonPropertyDescription("The pool's resource id, ARN or OCID.") String id,
      @JsonPropertyDescription("The number of nodes that the cloud aims for.") int size,
      @JsonPropertyDescription("The minimum in force, if the cloud has one.")
          @Nullable Integer minimum,
      @JsonPropertyDescription("The maximum in force, if the cloud has one.")
          @Nullable Integer maximum,
      @JsonPropertyDescription(
              "Who keeps the sizes other than the manifest's: Coral, Autoscaler, or Others under ignoreSizeDrift.")
          @Nullable Holder heldBy,
      @JsonPropertyDescription("The nodes' Kubernetes version.") String kubernetesVersion,
      @JsonPropertyDescription(
              "With aks.nodeImage Latest, the newest node image that AKS has for the pool.")
          @Nullable String latestNodeImage) {}

  /** Who holds a difference between the declared and the live sizes. */
  public enum Holder {
    @JsonProperty("Coral")
    CORAL,
    @JsonProperty("Autoscaler")
    AUTOSCALER,
    @JsonProperty("Others")
    OTHERS
  }
}
