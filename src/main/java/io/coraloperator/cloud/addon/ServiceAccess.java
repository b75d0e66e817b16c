package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.addon.PodOptions;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import java.util.List;
import java.util.Optional;

/** What a service, or any other chart, needs of its cluster's cloud, for one reconcile. */
public interface ServiceAccess {
  /**
   * Refuses the service's fields that are for another cloud. A removal does not ask, so they hold
   * none up.
   */
  default void refuseOtherCloudsFields() {}

  /** Refuses a new release while the cloud runs the service as an add-on of its own. */
  default void refuseManagedCopy() {}

  /**
   * Whether the service account is somebody else's to keep, and carries just the role that the
   * manifest names.
   */
  default boolean accountHasNamedRole() {
    return false;
  }

  /** Refuses what the manifest may not ask for, before anything is written. */
  default void check() {}

  /** Sets this cloud's values, over the service's common ones. It only reads. */
  default void values(JsonBuilder values) {}

  /** The nodes that the service's pods must keep off, whatever they tolerate. */
  default List<PodOptions.NodeRequirement> nodeRequirements() {
    return List.of();
  }

  /** The value that follows the cluster's pools, and so waits for no wave. */
  default Optional<String> valueOfPools() {
    return Optional.empty();
  }

  /** Refuses free values that reach past the account's limits. */
  default void checkValues(JsonNode values) {}

  /**
   * Adds what must exist before the release does, and gives the step that holds once it all does.
   */
  Step prepare(Steps steps, Step after);

  /** Adds what makes the release's pods take up their identity, and gives the last step. */
  default Step bind(Steps steps, Step released) {
    return released;
  }

  /** Adds what clears away a former identity, once no pod uses it. */
  default void retire(Steps steps, Step rolledOut) {}

  /** Reads what {@link #remove} needs of the release's objects, before they go. */
  default void recall() {}

  /** Adds what removes all that {@link #prepare} made. The cluster may be gone. */
  void remove(Steps steps, Step uninstalled);

  default void report(AddonOutputs outputs) {}
}
