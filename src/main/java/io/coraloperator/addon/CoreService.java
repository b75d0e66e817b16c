package io.coraloperator.addon;

import java.util.Optional;

/** What is particular to one service that has a chart. {@link ChartAddon} does the rest. */
interface CoreService {
  Upstream upstream();

  /** Sets the values of the service's typed fields that are the same on every cloud. */
  void values(Installed installed, Tree values);

  /**
   * Its identity and values on the cluster's cloud. Refuses a cloud that the service is not for.
   */
  CloudSide cloudSide(Installed installed);

  /** Refuses fields that do not fit the cluster. A removal does not ask, so they hold none up. */
  default void check(Site site) {}

  /** The path of the values that label the pods and stay out of the workload's selector. */
  default String podLabelValues() {
    return "podLabels";
  }

  /** Why the release must be left as it is for now, if it must. */
  default Optional<String> heldBecause(Installed installed) {
    return Optional.empty();
  }
}
