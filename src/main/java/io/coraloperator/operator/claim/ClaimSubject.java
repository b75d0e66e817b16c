package io.coraloperator.operator.claim;

import io.coraloperator.api.Managed;
import io.coraloperator.claims.Claimant;
import io.coraloperator.plan.Problem;
import java.util.List;
import java.util.Optional;

/** The thing that a resource claims, and the others that declare it, for one reconcile. */
public interface ClaimSubject {
  /**
   * The resource itself, with what this reconcile has learned of its cluster. Reads nothing remote.
   */
  Claimant self();

  /**
   * The others, in a view at least as new as {@code latest}. A change to one on the same cluster
   * wakes the resource.
   */
  List<Claimant> others(Managed latest);

  /** Wakes the resource when this one changes, even if its cluster is not known. */
  void follow(Claimant other);

  /** Whether the account, if the resource has one, admits it. */
  boolean allowed();

  /** Throws a {@link Problem} unless the namespace reaches the cluster, or sees that it is gone. */
  void reach();

  /** Throws a {@link Problem} unless the resource can do the job there. */
  void prove();

  /** Reconciles that have been granted their claims, and have the same name here, never overlap. */
  Optional<String> exclusion();
}
