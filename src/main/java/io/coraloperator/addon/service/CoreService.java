package io.coraloperator.addon.service;

import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.addon.UpstreamChart;
import java.util.Optional;

/** One service's chart, and its values on any cloud. Each cloud adds a {@link ServiceAccess}. */
public interface CoreService {
  UpstreamChart upstream();

  /** Sets the values of the service's typed fields that are the same on every cloud. */
  void values(InstalledService service, JsonBuilder values);

  /** The path of the values that label the pods and stay out of the workload's selector. */
  default String podLabelValues() {
    return "podLabels";
  }

  /** Why the release must be left as it is for now, if it must. */
  default Optional<String> heldBecause(InstalledService service) {
    return Optional.empty();
  }
}
