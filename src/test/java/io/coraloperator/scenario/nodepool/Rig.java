package io.coraloperator.scenario.nodepool;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Call;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One simulated cluster, and all that parties other than the operator do to its pools. */
interface Rig {
  enum Cloud {
    AKS,
    EKS,
    OKE;

    Rig open(Sandbox sandbox, ClusterHost host) {
      return switch (this) {
        case AKS -> new AksRig(sandbox, host);
        case EKS -> new EksRig(sandbox, host);
        case OKE -> new OkeRig(sandbox, host);
      };
    }
  }

  /** A pool as its cloud has it. The bounds are null where it keeps none. */
  record Seen(
      int size,
      Integer minimum,
      Integer maximum,
      Map<String, String> labels,
      List<String> taints,
      Map<String, String> tags,
      String version) {}

  String clusterId();

  /** The spec of a CoralAccount, given the reference to a Secret with {@link #credentials}. */
  String accountSpec(String secretRef);

  Map<String, String> credentials();

  /** The least that a new pool's spec needs on this cloud. */
  String block();

  /** Whether a call is the operator's, on this cluster's cloud account. */
  boolean owns(Call call);

  /** Whether a call changes a pool's sizes or labels. */
  boolean updates(Call call);

  Optional<Seen> find(String pool);

  /** Somebody else's autoscaled pool, with the label owner=terraform. */
  void addPool(String pool, int size, int minimum, int maximum);

  /** The autoscaler's move, or Coral's removal of nodes. */
  void moveSize(String pool, int size);

  /** A person's change to a fixed pool. */
  void resize(String pool, int size);

  /** Coral lowers a minimum, and records it. */
  void lower(String pool, int original, int lowered);

  /** Coral's two tags for such a lowering. */
  Map<String, String> loweringTags(int original, int lowered);

  /** For a cloud that gives a new pool no other Kubernetes version than its cluster's. */
  default void setClusterVersion(String minor) {}

  /** How long the operator's operations run. What other parties do here takes no time. */
  void operationsTake(Duration time);

  void deleteCluster();
}
