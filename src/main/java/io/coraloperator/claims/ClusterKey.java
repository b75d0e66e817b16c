package io.coraloperator.claims;

import java.util.Optional;

/**
 * What is known of which real cluster a resource stands for. An address is no part of it: private
 * clusters share addresses, and one cluster can have many.
 *
 * @param id its id in its cloud, in one spelling
 * @param uid the UID of its kube-system namespace, once the API server has been reached
 */
public record ClusterKey(Optional<String> id, Optional<String> uid) {
  public boolean isKnown() {
    return id.isPresent() || uid.isPresent();
  }

  public boolean matches(ClusterKey other) {
    return bothHaveIds(other) ? id.equals(other.id) : uid.isPresent() && uid.equals(other.uid);
  }

  /** Whether too little is known to say that the two are different clusters. */
  public boolean mayMatch(ClusterKey other) {
    return matches(other) || (!bothHaveIds(other) && (uid.isEmpty() || other.uid.isEmpty()));
  }

  boolean bothHaveIds(ClusterKey other) {
    return id.isPresent() && other.id.isPresent();
  }
}
