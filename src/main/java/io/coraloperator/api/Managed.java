package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A namespaced kind that the operator runs. */
public interface Managed extends Reported, Namespaced {
  /** Every resource stays in two caches, where its managedFields would be half of its size. */
  @Override
  @JsonIgnoreProperties("managedFields")
  ObjectMeta getMetadata();

  Lifecycle getSpec();

  @Override
  @Nullable ManagedStatus getStatus();

  /** The finalizer of the resource that must clean up before it goes. */
  String finalizer();

  /**
   * What it manages in its cluster, such as "node pool blue". Equal for two claims on one thing.
   */
  String claimed();

  /** What a rollout gates of it. Empty if it declares nothing that could change. */
  Optional<Gated> gated();

  default Optional<RolloutRecord> rollout() {
    return Optional.ofNullable(getStatus()).map(ManagedStatus::rollout);
  }

  /** Whether it is being deleted, or its spec has stopped asking for what it claims. */
  default boolean leaving() {
    return isMarkedForDeletion();
  }

  default Optional<ClaimRecord> claim() {
    return Optional.ofNullable(getStatus()).map(ManagedStatus::claim);
  }

  default Optional<RemovalRecord> removal() {
    return Optional.ofNullable(getStatus()).map(ManagedStatus::removal);
  }

  /**
   * Anyone can write a finalizer, so only status counts. One from release 0.1.0 has no claim, and
   * is believed if it shows work.
   */
  default ClaimRecord.State claimState() {
    ManagedStatus status = getStatus();
    boolean worked = status != null && status.showsWork() && hasFinalizer(finalizer());
    return claim()
        .map(ClaimRecord::state)
        .map(state -> state == ClaimRecord.State.UNPROVEN ? ClaimRecord.State.NONE : state)
        .orElse(worked ? ClaimRecord.State.HELD : ClaimRecord.State.NONE);
  }

  /** Whether it holds the claim, and has something to clean up. */
  default boolean holdsClaim() {
    return claimState().holds() && hasFinalizer(finalizer());
  }

  default boolean removalConfirmed() {
    return annotation(Api.CONFIRM_REMOVAL).map(String::strip).map(Boolean::valueOf).orElse(false);
  }

  /**
   * Whether it has been edited, or asked for a reconcile, since its last one. With no status to go
   * by it has not, so that a rename or a restore repeats nothing that has failed.
   */
  default boolean newlyAsked() {
    ManagedStatus last = getStatus();
    return last != null && last.observedGeneration() != null && hasNewRequest();
  }
}
