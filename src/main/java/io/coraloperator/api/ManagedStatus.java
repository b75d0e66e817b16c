package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** The status fields of a kind that manages something on a cluster. */
public interface ManagedStatus extends Progress {
  @JsonPropertyDescription("Whether this resource is the one that manages what it declares.")
  @Nullable ClaimRecord claim();

  @JsonPropertyDescription("The removal that has been asked for, if any.")
  @Nullable RemovalRecord removal();

  /** Whether the other fields show that the resource has had its way in the cluster or cloud. */
  boolean showsWork();
}
