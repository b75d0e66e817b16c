package io.coraloperator.cloud;

import io.coraloperator.api.Api;
import io.coraloperator.coral.VendorNames;
import java.util.List;
import java.util.Map;

/**
 * The two tags that show an object's {@link Ownership}: which cluster it is for, and who made it.
 *
 * @param cluster the value of the cluster's tag, which is compared in any letter case
 */
public record OwnerTags(String cluster) {
  public static final List<String> KEYS = List.of(VendorNames.CLUSTER_TAG, VendorNames.MAKER_TAG);

  /** Whether the operator made it, for any cluster. */
  public static boolean madeByOperator(Map<String, String> tags) {
    return Tags.find(tags, VendorNames.MAKER_TAG).filter(Api.OPERATOR::equals).isPresent();
  }

  public Ownership ownership(Map<String, String> tags) {
    if (Tags.find(tags, VendorNames.CLUSTER_TAG).filter(cluster::equalsIgnoreCase).isEmpty()) {
      return Ownership.FOREIGN;
    }
    return madeByOperator(tags) ? Ownership.MADE : Ownership.ADOPTED;
  }

  /** Whether the operator made it, and somebody has since removed the cluster's tag. */
  public static boolean lostClusterTag(Map<String, String> tags) {
    return madeByOperator(tags) && Tags.find(tags, VendorNames.CLUSTER_TAG).isEmpty();
  }

  /**
   * The tags for something that the operator makes. Other parties' tags stay, and the account's
   * cannot override those that show ownership.
   */
  public Map<String, String> over(Map<String, String> live, Map<String, String> accountTags) {
    Map<String, String> tags = Tags.anyCase(live);
    tags.putAll(accountTags);
    tags.put(VendorNames.MAKER_TAG, Api.OPERATOR);
    tags.put(VendorNames.CLUSTER_TAG, cluster);
    return tags;
  }
}
