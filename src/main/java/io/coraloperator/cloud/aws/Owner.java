package io.coraloperator.cloud.aws;

import io.coraloperator.api.Api;
import io.coraloperator.cloud.OwnerTags;
import io.coraloperator.cloud.Ownership;
import io.coraloperator.cloud.Tags;
import java.util.Map;

/**
 * The tags that say for whom the operator made something.
 *
 * @param purpose tells an add-on's objects from the agent's, which have only the vendor's tags
 */
public record Owner(EksCluster cluster, String purpose) {
  /** The start of the keys of the operator's own tags. */
  public static final String PREFIX = Api.GROUP + "/";

  public static final String PURPOSE_TAG = PREFIX + "purpose";

  /** The account's tags, which can neither override nor respell those that show ownership. */
  public Map<String, String> tags() {
    Map<String, String> accountTags = Tags.anyCase(cluster.account().getSpec().tags());
    OwnerTags.KEYS.forEach(accountTags::remove);
    accountTags.remove(PURPOSE_TAG);
    Map<String, String> tags = ownerTags().over(Map.of(), accountTags);
    if (!purpose.isEmpty()) {
      tags.put(PURPOSE_TAG, purpose);
    }
    return tags;
  }

  /**
   * Whether the operator made it for this purpose, and somebody has since removed the cluster's
   * tag.
   */
  public boolean lostClusterTag(Map<String, String> liveTags) {
    return hasPurpose(liveTags) && OwnerTags.lostClusterTag(liveTags);
  }

  public Ownership of(Map<String, String> liveTags) {
    return hasPurpose(liveTags) ? ownerTags().ownership(liveTags) : Ownership.FOREIGN;
  }

  private boolean hasPurpose(Map<String, String> tags) {
    return purpose.equals(Tags.find(tags, PURPOSE_TAG).orElse(""));
  }

  private OwnerTags ownerTags() {
    return new OwnerTags(cluster.arn().toString());
  }
}
