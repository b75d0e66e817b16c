package io.coraloperator.addon;

import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.values.ReleaseValues;
import java.util.List;
import java.util.Optional;

/** What differs between a core service and any other chart. {@link ChartAddon} does the rest. */
sealed interface DeclaredChart permits AnyChart, ServiceChart {
  InstalledChart installed();

  ServiceAccess cloud();

  Chart chart();

  ReleaseValues values();

  /** Whether the manifest declares this value of an existing release. */
  boolean declares(List<String> path);

  /** Whether a release of this chart can be the add-on's. */
  boolean answersTo(String chartName);

  /** Why the release must be left as it is for now, if it must. */
  default Optional<String> heldBecause() {
    return Optional.empty();
  }

  /** Refuses a new release. */
  default void checkInstall() {}

  /** Refuses the take-over of a release. */
  default void checkTakeOver() {}

  /** Whether another release runs the same service, with the same role. */
  default boolean runsElsewhere() {
    return false;
  }
}
