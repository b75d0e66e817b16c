package io.coraloperator.cloud.addon;

import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.util.Optional;

/** One sort of add-on, for one reconcile. Building it reads nothing remote. */
public interface Addon {
  /** Adds what should exist, once the cluster's cloud has answered and the claim is held. */
  void ensure(Steps steps, Step held);

  /**
   * Adds what should be gone. Of a cluster that is gone, only what outlives it is left to remove.
   */
  void remove(Steps steps, Step after, boolean clusterGone);

  /** Whether anything of it exists, so that what follows is no first install. */
  boolean isInstalled();

  default Optional<GatedValues> values() {
    return Optional.empty();
  }

  /** The version that the cloud has chosen, where the manifest leaves that to it. */
  default Optional<String> floatingVersion() {
    return Optional.empty();
  }

  /** What to do when another resource claims the same add-on, if the usual advice does not fit. */
  default Optional<String> conflictCure() {
    return Optional.empty();
  }

  /** Notes what this reconcile has learned. */
  default void report(AddonOutputs outputs) {}
}
