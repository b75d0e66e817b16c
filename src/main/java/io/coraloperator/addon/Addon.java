package io.coraloperator.addon;

import io.coraloperator.engine.Claim;
import io.coraloperator.engine.Step;
import io.coraloperator.engine.Steps;

/** One sort of add-on, for one pass. Building it reads nothing remote. */
interface Addon {
  /** Adds what should exist, once the cluster's cloud has answered and the claim is held. */
  void ensure(Steps steps, Step held);

  /**
   * Adds what should be gone. Of a cluster that is gone, only what outlives it is left to remove.
   */
  void remove(Steps steps, Step after, boolean clusterGone);

  /** Holds when this resource is the one that manages the add-on. */
  default Step held(Claim claim) {
    return claim.step();
  }

  /** Notes what this pass has learned. */
  default void report(Outputs outputs) {}
}
