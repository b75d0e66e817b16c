package io.coraloperator.nodepool;

import io.coraloperator.api.Api;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.ClusterTag;
import io.coraloperator.cloud.OwnerTags;
import io.coraloperator.cloud.Tags;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.cloud.pool.DeclaredTags;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.HashMap;
import java.util.Map;

/** A pool's tags, and the operator's part of them. */
record PoolTags(
    ClusterId cluster, CloudPool cloud, DeclaredSizes declared, Map<String, String> own) {
  /** Whether the operator has made or adopted the pool. */
  static boolean managed(Map<String, String> tags) {
    return OwnerTags.madeByOperator(tags) || Tags.find(tags, DeclaredSizes.TAG).isPresent();
  }

  void check() {
    own.keySet().stream()
        .filter(DeclaredTags::isReserved)
        .sorted()
        .findFirst()
        .ifPresent(
            key -> {
              throw new Problem(
                  Reason.INVALID_SPEC,
                  "spec.tags has the key %s, which belongs to the operator, Coral or the cloud. Remove it."
                      .formatted(key));
            });
  }

  Map<String, String> ofNewPool() {
    return wanted(Map.of(VendorNames.MAKER_TAG, Api.OPERATOR), false);
  }

  Map<String, String> wanted(Map<String, String> live, boolean endsLowering) {
    Map<String, String> tags = withoutLowering(live, endsLowering);
    var inManifest = new DeclaredTags(own, cloud.tagKeysIgnoreCase());
    inManifest.dropFrom(tags);
    if (OwnerTags.madeByOperator(live)) {
      new OwnerTags(ClusterTag.of(cluster))
          .over(Map.of(), cloud.account().tags())
          .forEach((key, value) -> Tags.put(tags, key, value));
    }
    inManifest.putIn(tags);
    Tags.put(tags, DeclaredSizes.TAG, declared.tag());
    return tags;
  }

  /** The tags to have while new sizes are being written and may yet fail. */
  Map<String, String> meanwhile(Map<String, String> live, boolean endsLowering) {
    Map<String, String> tags = withoutLowering(live, endsLowering);
    DeclaredSizes.recordedIn(live)
        .ifPresent(last -> Tags.put(tags, DeclaredSizes.TAG, last.onTheWayTo(declared).tag()));
    return tags;
  }

  private Map<String, String> withoutLowering(Map<String, String> live, boolean endsLowering) {
    Map<String, String> tags = new HashMap<>(live);
    if (endsLowering) {
      cloud.minimumTags().ifPresent(coral -> coral.keysIn(live).forEach(tags::remove));
    }
    return tags;
  }
}
