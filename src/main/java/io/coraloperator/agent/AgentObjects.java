package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.Target;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Redactor;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names that the agent's chart fixes, and the marks that the operator leaves on them. */
final class AgentObjects {
  static final String NAME = VendorNames.AGENT;
  static final String CHART = VendorNames.AGENT_CHART;

  static final ObjectId NAMESPACE = ObjectId.of(Namespace.class, "", NAME);
  static final ObjectId DEPLOYMENT = ObjectId.of(Deployment.class, NAME, NAME);

  static final ObjectId CONFIG = ObjectId.of(ConfigMap.class, NAME, "zoorik-agent-config");
  static final ObjectId ENV = ObjectId.of(ConfigMap.class, NAME, "zoorik-agent-env");
  static final ObjectId WEBHOOK = ObjectId.of(Deployment.class, NAME, VendorNames.WEBHOOK);
  static final ObjectId CREDENTIAL = ObjectId.of(Secret.class, NAME, "zoorik-agent-credential");

  /** The operator's copy of the connect token. */
  static final ObjectId TOKEN = ObjectId.of(Secret.class, NAME, "zoorik-agent-connect-token");

  /** On the Deployment: a disconnect, not a person, scaled it to zero. */
  static final String STOPPED = Api.GROUP + "/stopped-for-disconnect";

  static final Set<String> WRITTEN_DATA =
      Set.of(
          "zoorik-agent-webhook-tls",
          "zoorik-node-tls",
          "zoorik-node-ca",
          VendorNames.ROLLOUT_MARKERS,
          "zoorik-agent-forced-drains",
          "zoorik-agent-live-migrations");

  private AgentObjects() {}

  static Optional<String> annotation(JsonNode object, String name) {
    return Optional.ofNullable(object.at("/metadata/annotations").path(name).textValue());
  }

  /** A merge patch that sets an annotation, or removes it. */
  static ObjectNode annotate(String name, @Nullable String value) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch.withObject("/metadata/annotations").put(name, value);
    return patch;
  }

  static Optional<String> secretValue(JsonNode secret, String key, Redactor redactor) {
    Optional<String> value =
        Optional.of(
                Text.of(Base64.getDecoder().decode(secret.path("data").path(key).asText())).strip())
            .filter(text -> !text.isEmpty());
    value.ifPresent(redactor::hide);
    return value;
  }

  /** Enough to know a token or credential again, and too little to use it. */
  static String fingerprint(String secret) {
    return Text.fingerprint(secret, 12);
  }

  /** Scales the agent, and marks it as stopped by a disconnect for as long as it is at zero. */
  static Change scale(LiveObjects live, int from, int to) {
    ObjectNode patch = annotate(STOPPED, to == 0 ? "true" : null);
    patch.putObject("spec").put("replicas", to);
    return Change.update(
        live.describe(DEPLOYMENT),
        List.of(FieldChange.of("spec.replicas", from, to)),
        () -> live.patch(DEPLOYMENT, patch));
  }

  /** The agent's pods that have not finished. */
  static List<Pod> pods(Target target) {
    return target
        .call(api -> api.pods().inNamespace(NAME).withLabel("app.kubernetes.io/name", NAME).list())
        .getItems()
        .stream()
        .filter(
            pod ->
                !"Succeeded".equals(pod.getStatus().getPhase())
                    && !"Failed".equals(pod.getStatus().getPhase()))
        .toList();
  }

  static boolean scaledToZeroByHand(JsonNode deployment) {
    return deployment.at("/spec/replicas").asInt(1) == 0
        && annotation(deployment, STOPPED).isEmpty();
  }

  /** What the agent writes while it runs, which is not drift. */
  static void keepRunTimeWrites(ObjectNode declared, JsonNode live) {
    String name = declared.at("/metadata/name").asText();
    switch (declared.path("kind").asText()) {
      case "Secret", "ConfigMap" -> {
        if (WRITTEN_DATA.contains(name)) {
          Fields.keep(declared, live, "data");
        }
      }
      case "CustomResourceDefinition" -> declared.removeAll();
      case "Deployment" -> {
        if (name.equals(NAME) && scaledToZeroByHand(live)) {
          Fields.keep(declared.path("spec"), live.path("spec"), "replicas");
        }
      }
      case "MutatingWebhookConfiguration" -> {
        Fields.keep(
            declared.at("/metadata/annotations"),
            live.at("/metadata/annotations"),
            VendorNames.GROUP + "/webhook-state");
        for (JsonNode hook : declared.path("webhooks")) {
          live.path("webhooks")
              .valueStream()
              .filter(liveHook -> liveHook.path("name").equals(hook.path("name")))
              .forEach(
                  liveHook -> {
                    Fields.keep(
                        hook.path("clientConfig"), liveHook.path("clientConfig"), "caBundle");
                    if (hook.path("name").asText().equals("pods.webhook.coral.zoorik.com")) {
                      Fields.keep(hook, liveHook, "objectSelector");
                    }
                  });
        }
      }
      default -> {}
    }
  }
}
