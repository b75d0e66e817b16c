package io.coraloperator.agent.handback;

import io.coraloperator.plan.Finding;

/** The cluster autoscaler, which Coral stops and locks out when it moves a cluster to Karpenter. */
final class AutoscalerSwitch {
  static final String POLICY = "zoorik-no-cluster-autoscaler";

  private static final String REPLICAS_BEFORE = Records.PREFIX + "replicas-before-karpenter";

  private AutoscalerSwitch() {}

  static Finding observe(Inventory inventory) {
    return new Undo(inventory)
        .delete(inventory.get(Kind.POLICY_BINDING, "", POLICY))
        .delete(inventory.get(Kind.POLICY, "", POLICY))
        .edit(
            inventory.list(Kind.DEPLOYMENT, item -> item.annotation(REPLICAS_BEFORE).isPresent()),
            AutoscalerSwitch::restart)
        .finding();
  }

  private static void restart(Item deployment, Edit edit) {
    if (deployment.replicas() == 0) {
      deployment
          .annotation(REPLICAS_BEFORE)
          .flatMap(Records::count)
          .ifPresentOrElse(
              replicas -> edit.set(replicas, "spec", "replicas"),
              () -> edit.leave("it stays at 0 replicas, as Coral's record cannot be read"));
    }
    edit.removeAnnotations(REPLICAS_BEFORE);
  }
}
