package io.coraloperator.plan;

import java.time.Instant;
import java.util.Optional;

/**
 * What a run of steps may read beside its cloud and its cluster. The operator gives one to each
 * reconcile.
 */
public interface RunContext {
  Instant now();

  Redactor redactor();

  Optional<StoredSecret> findSecret(String namespace, String name);

  default StoredSecret secret(String namespace, String name) {
    return findSecret(namespace, name)
        .orElseThrow(
            () ->
                unreviewed().filter(limits -> limits.brings(name)).isPresent()
                    ? Unreviewed.withheld(
                        "What depends on Secret %s, which is in the manifests and not yet in the cluster."
                            .formatted(name))
                    : new Problem(
                        Reason.SECRET_NOT_FOUND,
                        "Secret %s/%s does not exist. Create it, or correct the reference to it."
                            .formatted(namespace, name)));
  }

  String configMapValue(String namespace, String name, String key);

  /**
   * Whether a change waits for its wave, so that releases and versions are kept as they are
   * recorded.
   */
  default boolean holdsChange() {
    return false;
  }

  /** Present while manifests are planned that nobody has applied. */
  default Optional<Unreviewed> unreviewed() {
    return Optional.empty();
  }

  /** Runs once the run, and any wait that it began, is over. */
  void onClose(Runnable closer);
}
