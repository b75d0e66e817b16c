package io.coraloperator.cloud.pool;

import io.coraloperator.cloud.pool.CloudPool.Write;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A pool as it was read, beside the manifest that names it. Writes carry the read's etag. */
public interface LivePool {
  String id();

  PoolState state();

  String version();

  /** What keeps it from being written to, such as "updating". */
  Optional<String> busy();

  /** Why the cloud calls it failed or degraded, and the cure. */
  Optional<String> trouble();

  /** What the user should know of a pool that is as declared. */
  default String note() {
    return "";
  }

  /** Whether its last write was an upgrade that its fields show as done even if it failed. */
  default boolean mayHideFailedUpgrade() {
    return false;
  }

  /**
   * The cloud's own fields that the manifest leaves out, and whose live value adoption would lose.
   */
  default List<String> undeclared() {
    return List.of();
  }

  /** Sets one tag at once, for a cloud whose pool does not show that its upgrade has failed. */
  default Optional<Runnable> tagging(String key, String value) {
    return Optional.empty();
  }

  /** Whether the cloud may accept an update of this field, and keep the old value. */
  default boolean mayIgnore(String field) {
    return false;
  }

  /** The fields that cannot change. */
  List<Setting> fixed();

  /** The cloud's own fields that {@link #update} changes. */
  List<Setting> changeable();

  /** The cloud's own fields that {@link #upgrade} changes. */
  List<Setting> upgradable();

  /**
   * The cloud's newest node image beside the pool's, if the manifest follows that. {@link #upgrade}
   * changes it. It may read.
   */
  default Optional<Setting> floatingImage() {
    return Optional.empty();
  }

  /**
   * Changes the pool in place.
   *
   * @param tagsMeanwhile for a cloud that cannot write sizes and tags in one call: the tags to set
   *     first. It sets the wanted ones only once all else is as wanted.
   */
  Write update(PoolState wanted, Map<String, String> tagsMeanwhile);

  /** Replaces the nodes. With no version, they keep theirs. */
  Write upgrade(Optional<String> version);

  /** Throws a {@link Problem} if the cluster cannot do without this pool. */
  Write deletion();
}
