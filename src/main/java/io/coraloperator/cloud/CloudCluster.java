package io.coraloperator.cloud;

import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.kube.ClusterAccess;
import java.net.URI;
import java.util.Optional;

/**
 * A cluster as its cloud knows it, for one reconcile. Nothing is read until a method needs it, and
 * each method throws a {@link Problem} with {@link Reason#CLUSTER_NOT_FOUND} only when credentials
 * of the cluster's own account are told that it does not exist.
 */
public interface CloudCluster {
  /** The id as the cloud spells it. Reads the cluster. */
  ClusterId id();

  String kubernetesVersion();

  /** Whether this is one of the addresses that the cloud reports for the API server. */
  boolean isServedAt(URI server);

  /**
   * The endpoint and CA that the cloud reports, with a token minted in process from the account.
   */
  ClusterAccess access();

  /** Names the principal behind {@link #access()}, and how to give it rights in the cluster. */
  String accessAdvice();

  /** The pool that a manifest names. Reads nothing. */
  CloudPool pool(NodePoolSpec spec);

  /** Where the cluster is, in a cloud that has compartments. Status keeps it for the next open. */
  default Optional<String> compartmentId() {
    return Optional.empty();
  }
}
