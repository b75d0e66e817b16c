package io.coraloperator.nodepool;

import io.coraloperator.api.Api;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.ClusterTag;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.DeclaredSizes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A pool's tags, and the operator's part of them. Keys are matched in any letter case, as Azure
 * does.
 */
record PoolTags(ClusterId cluster, CloudPool cloud, DeclaredSizes declared) {
  static Optional<String> find(Map<String, String> tags, String key) {
    return spelling(tags, key).map(tags::get);
  }

  /** Whether the operator has made or adopted the pool. */
  static boolean managed(Map<String, String> tags) {
    return made(tags) || find(tags, DeclaredSizes.TAG).isPresent();
  }

  Map<String, String> ofNewPool() {
    return wanted(Map.of(Api.MAKER_TAG, Api.OPERATOR), false);
  }

  Map<String, String> wanted(Map<String, String> live, boolean endsLowering) {
    Map<String, String> tags = withoutLowering(live, endsLowering);
    if (made(live)) {
      Map<String, String> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      own.putAll(cloud.account().tags());
      own.put(Api.MAKER_TAG, Api.OPERATOR);
      own.put(Api.CLUSTER_TAG, ClusterTag.of(cluster));
      own.forEach((key, value) -> put(tags, key, value));
    }
    put(tags, DeclaredSizes.TAG, declared.tag());
    return tags;
  }

  /** The tags to have while new sizes are being written and may yet fail. */
  Map<String, String> meanwhile(Map<String, String> live, boolean endsLowering) {
    Map<String, String> tags = withoutLowering(live, endsLowering);
    DeclaredSizes.recordedIn(live)
        .ifPresent(last -> put(tags, DeclaredSizes.TAG, last.onTheWayTo(declared).tag()));
    return tags;
  }

  private Map<String, String> withoutLowering(Map<String, String> live, boolean endsLowering) {
    Map<String, String> tags = new HashMap<>(live);
    if (endsLowering) {
      cloud.minimumTags().ifPresent(coral -> coral.keysIn(live).forEach(tags::remove));
    }
    return tags;
  }

  private static boolean made(Map<String, String> tags) {
    return find(tags, Api.MAKER_TAG).filter(Api.OPERATOR::equals).isPresent();
  }

  private static void put(Map<String, String> tags, String key, String value) {
    tags.put(spelling(tags, key).orElse(key), value);
  }

  private static Optional<String> spelling(Map<String, String> tags, String key) {
    return tags.containsKey(key)
        ? Optional.of(key)
        : tags.keySet().stream().filter(key::equalsIgnoreCase).findFirst();
  }
}
