package io.coraloperator.agent.handback;

import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;

/** The cluster autoscaler, which Coral stops and locks out when it moves a cluster to Karpenter. */
final class AutoscalerSwitch {
  static final String POLICY = VendorNames.AUTOSCALER_LOCK;

  private static final String REPLICAS_BEFORE = Records.PREFIX + "replicas-before-karpenter";

  private AutoscalerSwitch() {}

  static Finding observe(ObjectApi api) {
    return new Undo(api)
        .delete(api.get(Kind.POLICY_BINDING, "", POLICY))
        .delete(api.get(Kind.POLICY, "", POLICY))
        .edit(
            api.list(Kind.DEPLOYMENT, item -> item.annotation(REPLICAS_BEFORE).isPresent()),
            AutoscalerSwitch::restart)
        .finding();
  }

  private static void restart(ApiObject deployment, Edit edit) {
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
