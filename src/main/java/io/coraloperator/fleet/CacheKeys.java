package io.coraloperator.fleet;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RemovalRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The keys by which a resource is found for claims and removals, whatever its kind. */
final class CacheKeys {
  /** Those that are leaving, and have the duty to clean up. */
  static final String LEAVING = "leaving";

  /** Those whose removal is pending or held. */
  static final String REMOVING = "removing";

  private CacheKeys() {}

  static String name(String qualifiedName) {
    return "named " + qualifiedName;
  }

  static String onCluster(String clusterUid, String claimed) {
    return "on " + clusterUid + " " + claimed;
  }

  /** Those that stay, and have never reached an API server. */
  static String unplaced(String claimed) {
    return "unplaced " + claimed;
  }

  /** Those that bear the finalizer, but whose status has no claim. */
  static String unrecorded(String claimed) {
    return "unrecorded " + claimed;
  }

  static List<String> of(Managed resource) {
    boolean finalizer = resource.hasFinalizer(resource.finalizer());
    Optional<RemovalRecord.State> removal = resource.removal().map(RemovalRecord::state);
    List<String> keys = new ArrayList<>(AccountUsers.keys(resource));
    keys.add(name(resource.qualifiedName()));
    resource
        .claim()
        .map(ClaimRecord::clusterUid)
        .map(uid -> onCluster(uid, resource.claimed()))
        .or(() -> Optional.of(unplaced(resource.claimed())).filter(_ -> !resource.leaving()))
        .ifPresent(keys::add);
    if (finalizer && resource.claim().isEmpty()) {
      keys.add(unrecorded(resource.claimed()));
    }
    if (finalizer && resource.leaving()) {
      keys.add(LEAVING);
      removal
          .filter(
              state -> state == RemovalRecord.State.PENDING || state == RemovalRecord.State.HELD)
          .ifPresent(_ -> keys.add(REMOVING));
    }
    // Nothing looks this key up, but only a change of keys lets a status write wake anyone.
    keys.add(resource.claim().map(ClaimRecord::state) + " " + finalizer);
    return keys;
  }
}
