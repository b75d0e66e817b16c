package io.coraloperator.cloud.aws;

import io.coraloperator.api.Api;
import io.coraloperator.cloud.Ownership;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The tags that say for whom the operator made something.
 *
 * @param purpose tells an add-on's objects from the agent's, which have only the vendor's tags
 */
public record Owner(EksCluster cluster, String purpose) {
  /** The start of the keys of the operator's own tags. */
  public static final String PREFIX = Api.GROUP + "/";

  public static final String PURPOSE_TAG = PREFIX + "purpose";

  /** IAM ignores the case of tag keys. */
  public static Map<String, String> anyCase(Map<String, String> tags) {
    Map<String, String> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(tags);
    return copy;
  }

  /** The account's tags, which cannot override those that show ownership. */
  public Map<String, String> tags() {
    Map<String, String> tags = anyCase(cluster.account().getSpec().tags());
    Stream.of(Api.CLUSTER_TAG, Api.MAKER_TAG, PURPOSE_TAG).forEach(tags::remove);
    tags.put(Api.CLUSTER_TAG, cluster.arn().toString());
    tags.put(Api.MAKER_TAG, Api.OPERATOR);
    if (!purpose.isEmpty()) {
      tags.put(PURPOSE_TAG, purpose);
    }
    return tags;
  }

  /** Whether the operator made it, and somebody has since removed the cluster's tag. */
  public boolean lostClusterTag(Map<String, String> liveTags) {
    Map<String, String> restored = anyCase(liveTags);
    return restored.putIfAbsent(Api.CLUSTER_TAG, cluster.arn().toString()) == null
        && of(restored) == Ownership.MADE;
  }

  public Ownership of(Map<String, String> liveTags) {
    Map<String, String> tags = anyCase(liveTags);
    if (!cluster.arn().toString().equalsIgnoreCase(tags.get(Api.CLUSTER_TAG))
        || !purpose.equals(tags.getOrDefault(PURPOSE_TAG, ""))) {
      return Ownership.FOREIGN;
    }
    return Api.OPERATOR.equals(tags.get(Api.MAKER_TAG)) ? Ownership.MADE : Ownership.ADOPTED;
  }
}
