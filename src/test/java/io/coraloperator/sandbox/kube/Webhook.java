package io.coraloperator.sandbox.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;

/** Plays Coral's webhook for the one call that the operator makes to it: the probe. */
final class Webhook {
  private final KubernetesClient client;
  private volatile boolean podNetworkCutOff;

  Webhook(KubernetesClient client) {
    this.client = client;
  }

  void cutOffPodNetwork() {
    podNetworkCutOff = true;
  }

  /** The API server's reply, as it would be had it called the webhook. */
  Response admit(Request request, Response reply) {
    if (reply.status() != 201
        || !request.path().equals("/api/v1/namespaces/zoorik-agent/configmaps")) {
      return reply;
    }
    var object = (ObjectNode) Json.parse(new String(reply.body(), UTF_8));
    if (!object.at("/metadata/labels").has("coral.zoorik.com/webhook-probe")) {
      return reply;
    }
    client
        .pods()
        .inNamespace(Agent.NAME)
        .withLabel("app.kubernetes.io/name", "zoorik-agent-webhook")
        .list()
        .getItems()
        .stream()
        .filter(
            pod -> Readiness.isPodReady(pod) && (!podNetworkCutOff || Kubelet.isOnHostNetwork(pod)))
        .findFirst()
        .ifPresent(
            pod ->
                object
                    .withObject("/metadata/annotations")
                    .put(
                        "coral.zoorik.com/webhook-probe-answered-by", pod.getMetadata().getName()));
    return Response.json(201, object);
  }
}
