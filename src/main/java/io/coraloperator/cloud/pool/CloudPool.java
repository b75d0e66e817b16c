package io.coraloperator.cloud.pool;

import io.coraloperator.api.account.AccountSpec;
import java.util.Optional;

/** The pool that one manifest names, in its cloud, for one reconcile. It may not exist. */
public interface CloudPool {
  /** When the cloud keeps a minimum and a maximum for a pool. */
  enum Limits {
    ALWAYS,
    WHILE_AUTOSCALED,
    NEVER
  }

  /** A write that has not been made yet, so that Plan mode can leave it out. */
  @FunctionalInterface
  interface Write {
    /**
     * Returns at once, with an id for {@link CloudPool#failureOf} if the pool will not show a
     * failure.
     */
    Optional<String> start();
  }

  /** As people name it: "Agent pool blue". */
  String title();

  AccountSpec account();

  Limits limits();

  /** Empty where Coral lowers no minimums. */
  Optional<MinimumTags> minimumTags();

  default boolean tagKeysIgnoreCase() {
    return true;
  }

  /** Whether the cloud itself sets labels and taints with this key. */
  boolean reserves(String key);

  /** Throws a {@link Problem} for a manifest that this cloud or account rules out. */
  void check();

  /**
   * Why no pool of the cluster may have the cloud's autoscaler, if none may. It reads the cluster.
   */
  default Optional<String> autoscalerRefusal() {
    return Optional.empty();
  }

  /** The one call of a settled reconcile. Empty if the pool, or its cluster, does not exist. */
  Optional<LivePool> read();

  /** Throws a {@link Problem} if the manifest does not say enough for a new pool. */
  Write creation(PoolState wanted);

  /** The cloud's words for why an operation failed; empty if it has not. */
  Optional<String> failureOf(String operation);
}
