package io.coraloperator.cloud.azure.agent;

import io.coraloperator.api.Api;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.ObjectWrite;
import io.coraloperator.plan.Problem;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;

/**
 * The agent's chart has a mutating webhook, which some AKS Automatic clusters forbid. Azure's
 * description of a cluster does not say which, so its API server is asked.
 */
final class AutomaticWebhooks {
  private static final ObjectId WEBHOOK =
      ObjectId.of(MutatingWebhookConfiguration.class, "", VendorNames.AGENT + "-probe");

  private AutomaticWebhooks() {}

  /** Asks only before the identity is made. */
  static void requireAllowed(AksView view) {
    if (!view.azure().facts().automatic() || view.agent().isPresent()) {
      return;
    }
    var probe =
        new ObjectWrite(ObjectWrite.Way.CREATE, JsonBuilder.object(WEBHOOK).node(), Api.OPERATOR);
    try {
      var _ = view.situation.live().dryRun(WEBHOOK, probe);
    } catch (Problem refusal) {
      if (!refusal.reason().needsPerson()) {
        throw refusal;
      }
      throw refusal.saying(
          "This AKS Automatic cluster refuses the mutating webhook that Coral's agent needs, so nothing was created. With managed system node pools it does so before Kubernetes 1.36: upgrade the cluster. "
              + refusal.getMessage());
    }
  }
}
