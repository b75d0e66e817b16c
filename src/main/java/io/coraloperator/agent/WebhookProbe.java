package io.coraloperator.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.Api;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.ObjectWrite;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Read;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import java.util.Map;

/**
 * Asks whether the API server reaches Coral's webhook, by the dry run that the webhook answers. The
 * agent works without it, so as in Zoorik's own installer silence is a warning.
 */
record WebhookProbe(LiveObjects live) {
  private static final ObjectId CONFIGURATION =
      ObjectId.of(MutatingWebhookConfiguration.class, "", VendorNames.WEBHOOK);
  private static final ObjectId PROBE =
      ObjectId.of(ConfigMap.class, AgentObjects.NAME, "zoorik-webhook-probe");

  /**
   * The versions of a configuration that have answered. A webhook that loses touch later parks
   * itself, and says so there.
   */
  private static final Cache<String, Boolean> ANSWERED =
      Caffeine.newBuilder().maximumSize(100_000).build();

  Finding observe() {
    ObjectNode configuration = live.get(CONFIGURATION).orElse(null);
    if (configuration == null
        || configuration
            .path("webhooks")
            .valueStream()
            .noneMatch(
                hook -> hook.path("name").asText().equals("probe.webhook." + VendorNames.GROUP))) {
      return Finding.FINE;
    }
    String version =
        String.join(
            " ",
            live.endpoint(),
            configuration.at("/metadata/uid").asText(),
            configuration.at("/metadata/resourceVersion").asText());
    if (ANSWERED.getIfPresent(version) != null) {
      return Finding.FINE;
    }
    Read<ObjectNode> reply = Read.of(this::ask);
    if (reply instanceof Read.Failed(Interruption refusal)) {
      return Finding.fine("Coral's webhook could not be probed. " + refusal.getMessage());
    }
    if (reply instanceof Read.Found(ObjectNode admitted)
        && AgentObjects.annotation(admitted, VendorNames.GROUP + "/webhook-probe-answered-by")
            .isPresent()) {
      ANSWERED.put(version, true);
      return Finding.FINE;
    }
    return Finding.fine(
        "Coral's webhook does not answer the API server, so it changes no pod. If the API server has no route to pods, as with some CNIs, set the Helm value webhook.hostNetwork to true.");
  }

  private ObjectNode ask() {
    ObjectNode probe =
        JsonBuilder.object(PROBE)
            .set("metadata.labels", Map.of(VendorNames.GROUP + "/webhook-probe", "true"))
            .node();
    return live.dryRun(PROBE, new ObjectWrite(ObjectWrite.Way.CREATE, probe, Api.OPERATOR));
  }
}
