package io.coraloperator.operator;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.Managed;
import io.coraloperator.api.ManagedStatus;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.operator.claim.Claim;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.operator.status.CommonStatus;
import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a kind gives the operator for one reconcile over one resource. Building it, or its lists of
 * steps, reads nothing remote.
 */
public interface DesiredState {
  /** What should exist. */
  List<Step> ensure();

  /** What should be gone, in its own order. Runs only for the holder of the claim. */
  List<Step> remove();

  /** What a removal takes away, to follow the words "which takes away". */
  String atStake();

  /** The cluster, as the log names it. */
  String clusterName();

  /** How long a removal waits, so that a burst is seen whole. */
  default Duration removalDelay() {
    return Duration.ofSeconds(5);
  }

  /** Whether leaving can turn out to remove nothing, as with an adopted add-on. */
  default boolean mayRemoveNothing() {
    return true;
  }

  /** Whether the cloud no longer has the cluster, and its API server is silent. */
  boolean clusterIsGone();

  /** The resources that cannot clean up without this one, so that its deletion waits for them. */
  default List<? extends Managed> dependents() {
    return List.of();
  }

  /** Whether anything of it exists, so that what follows is no first install. It may read. */
  boolean isInstalled();

  default Optional<GatedValues> values() {
    return Optional.empty();
  }

  /** The version that the cloud has chosen, where the manifest leaves that to it. It may read. */
  default Optional<String> floatingVersion() {
    return Optional.empty();
  }

  Claim claim();

  Bursts bursts();

  /** The whole status: the operator's parts, and the kind's own fields. */
  ManagedStatus status(
      CommonStatus summary,
      ClaimRecord claim,
      @Nullable RemovalRecord removal,
      @Nullable RolloutRecord rollout);
}
