package io.coraloperator.cloud.oci;

import io.coraloperator.api.Api;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The free-form tags that mark what the operator has made for a cluster. */
public final class OwnTags {
  private OwnTags() {}

  public static boolean marks(@Nullable Map<String, String> tags, OkeCluster cluster) {
    return tags != null
        && Api.OPERATOR.equals(tags.get(Api.MAKER_TAG))
        && cluster.ocid().equalsIgnoreCase(tags.get(Api.CLUSTER_TAG));
  }

  /** Other parties' tags stay. */
  public static Map<String, String> over(Map<String, String> tags, OkeCluster cluster) {
    Map<String, String> result = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    result.putAll(tags);
    result.putAll(cluster.account().tags());
    result.put(Api.MAKER_TAG, Api.OPERATOR);
    result.put(Api.CLUSTER_TAG, cluster.ocid());
    return new HashMap<>(result);
  }
}
