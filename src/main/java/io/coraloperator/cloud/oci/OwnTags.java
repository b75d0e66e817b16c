package io.coraloperator.cloud.oci;

import io.coraloperator.cloud.OwnerTags;
import io.coraloperator.cloud.Ownership;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The free-form tags that mark what the operator has made for a cluster. */
public final class OwnTags {
  private OwnTags() {}

  /** Only the operator's own spelling of the keys counts. */
  public static boolean marks(@Nullable Map<String, String> tags, OkeCluster cluster) {
    return tags != null
        && tags.keySet().containsAll(OwnerTags.KEYS)
        && new OwnerTags(cluster.ocid()).ownership(tags) == Ownership.MADE;
  }

  /** Other parties' tags stay. */
  public static Map<String, String> over(Map<String, String> tags, OkeCluster cluster) {
    return new HashMap<>(new OwnerTags(cluster.ocid()).over(tags, cluster.account().tags()));
  }
}
