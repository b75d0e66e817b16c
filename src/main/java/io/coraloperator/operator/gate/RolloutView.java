package io.coraloperator.operator.gate;

import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.RolloutStatus;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.waves.Membership;
import java.util.Optional;

/** What a member can see of its rollout. Reading it wakes the member when that changes. */
public interface RolloutView extends Membership.Permit {
  String name();

  /** Empty while the rollout does not exist. */
  Optional<RolloutSpec> spec();

  /** The wave that a change keeps, or else the one for the cluster's labels. */
  Optional<Wave> wave(Optional<String> kept);

  /** Whether the rollout's spec cannot be followed. */
  Optional<String> refusal();

  /** Empty while a change waits only for its turn. */
  Optional<RolloutStatus.Hold> hold(String wave, String change);
}
