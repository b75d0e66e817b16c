package io.coraloperator.coral;

import io.coraloperator.support.Text;

/** The names and tags that Zoorik's own tools give the agent's identity, in every cloud. */
public final class VendorNames {
  public static final String SUBJECT = "system:serviceaccount:zoorik-agent:zoorik-agent";

  private static final String PREFIX = "zoorik-agent-";

  private static final int HASH_DIGITS = 8;

  private VendorNames() {}

  /** The identity's name. One that would pass the limit ends in a hash, so it stays distinct. */
  public static String identity(String cluster, int limit) {
    if (PREFIX.length() + cluster.length() <= limit) {
      return PREFIX + cluster;
    }
    String hash = "-" + Text.fingerprint(cluster, HASH_DIGITS);
    return PREFIX + cluster.substring(0, limit - PREFIX.length() - hash.length()) + hash;
  }
}
