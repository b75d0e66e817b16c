package io.coraloperator.operator.removal;

import io.coraloperator.claims.AskedRemoval;
import java.util.Optional;

/** The other removals in a resource's namespace, or through its account, for one reconcile. */
public interface Bursts {
  /** Whether another removal makes a burst with this one. A new one wakes the resource. */
  boolean includes(AskedRemoval removal);

  /**
   * Whether a resource that is leaving, and has not had its reconcile yet, could still make one.
   */
  boolean mayInclude(AskedRemoval removal);

  /** Records that a removal starts, where that outlasts its resource. */
  void noteStart(AskedRemoval removal);

  /** The CoralAccount through which the resource acts, if it has one. */
  Optional<String> account();
}
