package io.coraloperator.addon.service;

import io.coraloperator.addon.ChartAddon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import java.util.Optional;

/** What is particular to one service that has a chart. {@link ChartAddon} does the rest. */
public interface CoreService {
  UpstreamChart upstream();

  /** Sets the values of the service's typed fields that are the same on every cloud. */
  void values(InstalledService installed, JsonBuilder values);

  /**
   * Its identity and values on the cluster's cloud. Refuses a cloud that the service is not for.
   */
  ServiceAccess cloudSide(InstalledService installed);

  /** Refuses fields that do not fit the cluster. A removal does not ask, so they hold none up. */
  default void check(AddonContext site) {}

  /** The path of the values that label the pods and stay out of the workload's selector. */
  default String podLabelValues() {
    return "podLabels";
  }

  /** Why the release must be left as it is for now, if it must. */
  default Optional<String> heldBecause(InstalledService installed) {
    return Optional.empty();
  }
}
