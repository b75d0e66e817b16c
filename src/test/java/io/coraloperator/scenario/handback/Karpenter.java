package io.coraloperator.scenario.handback;

import io.coraloperator.sandbox.kube.KubeObject;

/** Plays Karpenter for Zoorik's pools, each of which has one node of its own name. */
record Karpenter(Cluster cluster) {
  Karpenter {
    WorkloadRows.karpenter(cluster);
    cluster.define("karpenter.sh", "v1", "NodeClaim", "nodeclaims", "Cluster");
  }

  KubeObject addPool(String name) {
    cluster.put(
        """
        apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: {name: %1$s, labels: {Z/owned-by: rebalancing}}
        spec: {replicas: 1, template: {spec: {nodeClassRef: {kind: EC2NodeClass, name: zoorik-base}}}}
        ---
        apiVersion: karpenter.sh/v1
        kind: NodeClaim
        metadata: {name: %1$s, labels: {karpenter.sh/nodepool: %1$s}}
        ---
        apiVersion: v1
        kind: Node
        metadata:
          name: %1$s
          labels: {karpenter.sh/nodepool: %1$s, kubernetes.io/hostname: %1$s}
          annotations: {Z/do-not-disrupt-by: move, karpenter.sh/do-not-disrupt: 'true'}
        status: {conditions: [{type: Ready, status: 'True'}]}
        """
            .formatted(name));
    return cluster.get("karpenter.sh/v1", "NodePool", name);
  }

  KubeObject node(String name) {
    return cluster.get("v1", "Node", name);
  }

  /**
   * Evicts the pods of an emptied pool as the API server allows, and removes its node once it is
   * bare.
   */
  void work(KubeObject pool) {
    var node = node(pool.name());
    if (pool.find().filter(found -> found.at("/spec/replicas").asInt() == 0).isEmpty()
        || !node.exists()
        || node.at("/metadata/annotations").has("karpenter.sh/do-not-disrupt")) {
      return;
    }
    var client = cluster.target().client();
    var pods =
        client.pods().inAnyNamespace().withField("spec.nodeName", pool.name()).list().getItems();
    pods.stream()
        .filter(pod -> !pod.isMarkedForDeletion())
        .forEach(pod -> cluster.target().evict(pod));
    if (pods.isEmpty()) {
      node.delete();
      cluster.get("karpenter.sh/v1", "NodeClaim", pool.name()).delete();
    }
  }
}
