package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status fields of a kind that manages something on a cluster. */
public interface ManagedStatus extends Progress {
  @JsonPropertyDescription("In Plan mode, the changes that Apply would make, in order.")
  @Nullable List<PlannedChange> plan();

  @JsonPropertyDescription("Whether this resource is the one that manages what it declares.")
  @Nullable ClaimRecord claim();

  @JsonPropertyDescription("The removal that has been asked for, if any.")
  @Nullable RemovalRecord removal();

  @JsonPropertyDescription("Where it stands in its rollout, if it is in one.")
  @Nullable RolloutRecord rollout();

  /** Whether the other fields show that the resource has had its way in the cluster or cloud. */
  boolean showsWork();

  /** This status without the progress that a reconcile which wrote nothing has not made. */
  default ManagedStatus withoutProgressSince(@Nullable ManagedStatus last) {
    return this;
  }
}
