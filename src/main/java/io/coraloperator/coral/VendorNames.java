package io.coraloperator.coral;

import io.coraloperator.support.Text;

/** The names and tags that Zoorik's own tools use, and that the operator must spell as they do. */
public final class VendorNames {
  /** The agent's namespace, and its release, Deployment and service account there. */
  public static final String AGENT = "zoorik-agent";

  public static final String AGENT_CHART = "coral-agent";

  /** The webhook's Deployment, Service and configuration. */
  public static final String WEBHOOK = AGENT + "-webhook";

  /** The node daemon, and its namespace. */
  public static final String NODE_DAEMON = "zoorik-node";

  /** Selects the objects that come with the agent, whoever installed it. */
  public static final String PART_OF_AGENT = "app.kubernetes.io/part-of=" + AGENT;

  public static final String SUBJECT = "system:serviceaccount:" + AGENT + ":" + AGENT;

  /** Coral's API group, which also begins the keys of its annotations and tags. */
  public static final String GROUP = "coral.zoorik.com";

  /** The cloud tag that says which cluster an object is for. */
  public static final String CLUSTER_TAG = "zoorik-cluster";

  /** The tag or label that says who made an object. */
  public static final String MAKER_TAG = "zoorik-created-by";

  /**
   * The admission policy that keeps the autoscaler at zero once Coral has moved a cluster to
   * Karpenter.
   */
  public static final String AUTOSCALER_LOCK = "zoorik-no-cluster-autoscaler";

  /** Where the agent keeps track of the rollouts that it has begun. */
  public static final String ROLLOUT_MARKERS = "zoorik-rollout-markers";

  private static final String PREFIX = AGENT + "-";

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
