package io.coraloperator.cloud;

import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.support.Text;
import java.util.Locale;

/** The value of {@link VendorNames#CLUSTER_TAG}, as Zoorik's own tools write it. */
public final class ClusterTag {
  private static final int LONGEST = 256;

  private ClusterTag() {}

  /** It is compared in any letter case. */
  public static String of(ClusterId cluster) {
    String id = cluster.toString();
    return id.length() <= LONGEST
        ? id
        : "sha256:" + Text.fingerprint(id.toLowerCase(Locale.ROOT), 64);
  }
}
