package io.coraloperator.sandbox.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.coral.ControlPlane;
import io.coraloperator.sandbox.http.Json;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plays Coral's agent as its pod starts: it enrols, and makes its run-time writes. */
final class Agent {
  static final String NAME = "zoorik-agent";
  static final String CREDENTIAL = "zoorik-agent-credential";
  static final String CRASHING = "CrashLoopBackOff";

  private static final String CORE = "/api/v1/namespaces/zoorik-agent/";
  private static final String MANAGER = "?fieldManager=zoorik-agent";
  private static final String WEBHOOK =
      "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/zoorik-agent-webhook";
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";

  private final ApiServer server;
  private final ControlPlane controlPlane;
  private final Set<String> usedTokens = new HashSet<>();
  private final Set<String> settledPods = new HashSet<>();

  Agent(ApiServer server, ControlPlane controlPlane) {
    this.server = server;
    this.controlPlane = controlPlane;
  }

  /** Why the pod cannot become ready, if it is the agent's and something is in its way. */
  Optional<String> start(Pod pod) {
    if (!isAgent(pod)) {
      return Optional.empty();
    }
    var token =
        pod.getSpec().getVolumes().stream()
            .filter(volume -> volume.getName().equals("connect-token"))
            .findFirst()
            .flatMap(volume -> secret(volume.getSecret().getSecretName(), "bootstrap-token"));
    var config = server.client().configMaps().inNamespace(NAME).withName(NAME + "-config").get();
    if (token.isEmpty() || config == null) {
      return Optional.of("ContainerCreating");
    }
    if (controlPlane.isAt(config.getData().get("controlPlaneUrl"))) {
      enrol(token.get());
    }
    if (secret(CREDENTIAL, "credential").isEmpty()) {
      return Optional.of(CRASHING);
    }
    return Optional.empty();
  }

  /**
   * Makes the run-time writes once for each running agent pod. Helm creates the webhook
   * configuration after the Deployment, so they wait for it.
   */
  void run(Pod pod) {
    var uid = pod.getMetadata().getUid();
    if (isAgent(pod) && !settledPods.contains(uid) && hasWebhook()) {
      makeRunTimeWrites(uid);
      settledPods.add(uid);
    }
  }

  static boolean isAgent(Pod pod) {
    return NAME.equals(pod.getMetadata().getNamespace())
        && NAME.equals(pod.getMetadata().getLabels().get("app.kubernetes.io/name"));
  }

  private boolean hasWebhook() {
    return server.http().send(server.request(WEBHOOK)).statusCode() == 200;
  }

  private void enrol(String token) {
    if (usedTokens.add(token)) {
      controlPlane.redeem(token).ifPresent(this::store);
    }
  }

  private void store(String credential) {
    var secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret.putObject("metadata").put("name", CREDENTIAL);
    secret.putObject("data").put("credential", Kubeconfigs.base64(credential));
    server.send(
        "PATCH",
        CORE + "secrets/" + CREDENTIAL + MANAGER + "&force=true",
        "application/apply-patch+yaml",
        secret);
  }

  private void makeRunTimeWrites(String run) {
    var pem = Kubeconfigs.base64("made at run time by " + run);
    for (var name : List.of("zoorik-agent-webhook-tls", "zoorik-node-tls", "zoorik-node-ca")) {
      patch(CORE + "secrets/" + name, Map.of("data", Map.of("tls.crt", pem, "tls.key", pem)));
    }
    for (var name : List.of("zoorik-agent-forced-drains", "zoorik-agent-live-migrations")) {
      patch(CORE + "configmaps/" + name, Map.of("data", Map.of("state", "{}")));
    }
    patch(
        WEBHOOK,
        Json.parse(
            """
            {"metadata": {"annotations": {"coral.zoorik.com/webhook-state": "active"}},
             "webhooks": [
               {"name": "pods.webhook.coral.zoorik.com", "clientConfig": {"caBundle": "%1$s"},
                "objectSelector": {"matchExpressions": [
                  {"key": "coral.zoorik.com/ignore", "operator": "DoesNotExist"}]}},
               {"name": "probe.webhook.coral.zoorik.com", "clientConfig": {"caBundle": "%1$s"}},
              {"name": "workloads.webhook.coral.zoorik.com", "clientConfig": {"caBundle": "%1$s"}}]}
            """
                .formatted(pem)));
    for (var plural : List.of("recommendations", "actionrequests")) {
      patch(
          CRDS + plural + ".coral.zoorik.com",
          Map.of("metadata", Map.of("annotations", Map.of("coral.zoorik.com/applied-by", run))));
    }
  }

  private void patch(String path, Map<String, ?> patch) {
    patch(path, Json.tree(patch));
  }

  /** A missing object is skipped. */
  private void patch(String path, JsonNode patch) {
    try {
      server.send("PATCH", path + MANAGER, "application/strategic-merge-patch+json", patch);
    } catch (KubernetesClientException e) {
      if (e.getCode() != 404) {
        throw e;
      }
    }
  }

  private Optional<String> secret(String name, String key) {
    return Optional.ofNullable(server.client().secrets().inNamespace(NAME).withName(name).get())
        .map(secret -> secret.getData().get(key))
        .map(value -> new String(Base64.getDecoder().decode(value), UTF_8));
  }
}
