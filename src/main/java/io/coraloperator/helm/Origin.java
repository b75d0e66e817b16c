package io.coraloperator.helm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Optional;

/** Where a release comes from, if that is more than an empty cluster. */
public interface Origin {
  Origin PLAIN = new Origin() {};

  /** What goes on Helm's record together with the revision, so that no crash can part them. */
  default Map<Mark, String> marks() {
    return Map.of();
  }

  /**
   * Whether helm may apply over objects that belong to no release. CRDs are then left as they are.
   */
  default boolean takesOver() {
    return false;
  }

  /** What the object's former owner had declared of it. */
  default Optional<ObjectNode> formerOf(ObjectNode rendered) {
    return Optional.empty();
  }
}
