package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.helm.Values;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The chart's values: the user's, and those that the operator owns. */
final class AgentValues {
  private static final List<String> URL = List.of("controlPlaneUrl");
  private static final List<String> CLUSTER = List.of("clusterResourceId");
  private static final List<String> TOKEN = List.of("connectToken");

  private final AgentSpec spec;
  private final InstalledAgent agent;
  private final Redactor redactor;
  private final Lazy<Values> declared;

  AgentValues(AgentSpec spec, InstalledAgent agent, RunContext context) {
    this.spec = spec;
    this.agent = agent;
    this.redactor = context.redactor();
    this.declared =
        new Lazy<>(
            () ->
                Values.declared(
                    spec.valuesFrom(),
                    spec.values(),
                    agent.cluster.resource().getMetadata().getNamespace(),
                    context));
  }

  Step step() {
    return Step.check(
        "the Helm values",
        () -> {
          Values values = declared.get();
          List<String> refused =
              Stream.concat(owned(), Stream.of(CLUSTER))
                  .distinct()
                  .filter(path -> values.paths().stream().anyMatch(set -> startsWith(set, path)))
                  .map(Values::name)
                  .toList();
          if (!refused.isEmpty()) {
            throw new Problem(
                Reason.INVALID_VALUES,
                "The operator sets %s from the manifest's own fields. Remove that from spec.agent.values and valuesFrom."
                    .formatted(String.join(" and ", refused)));
          }
        });
  }

  boolean declares(List<String> path) {
    return declared.get().covers(path)
        || owned().anyMatch(owned -> startsWith(path, owned))
        || (path.equals(CLUSTER) && live().path("clusterResourceId").asText().isEmpty());
  }

  /** Everything for helm. With {@code keepTokenWiring}, an existing release's stays as it is. */
  Values complete(Optional<AgentIdentity.Binding> binding, boolean keepTokenWiring) {
    JsonNode live = live();
    ObjectNode own = Yaml.JSON.createObjectNode();
    // Another spelling of the same URL or id is no reason to restart an agent.
    String url = spec.controlPlaneUrl().replaceAll("/+$", "");
    String liveUrl = live.path("controlPlaneUrl").asText();
    own.put("controlPlaneUrl", liveUrl.equals(url + "/") ? liveUrl : url);
    identityProvider()
        .ifPresent(
            _ -> {
              String id = agent.cluster.described().get().id().toString();
              String liveId = live.path("clusterResourceId").asText();
              own.put("clusterResourceId", liveId.equalsIgnoreCase(id) ? liveId : id);
            });
    binding
        .filter(bound -> bound.annotation() != null)
        .ifPresent(
            bound ->
                own.withObject("/serviceAccount/annotations")
                    .put(bound.annotation(), bound.value()));
    if (!keepTokenWiring || agent.release.current().isEmpty()) {
      own.putObject("connectToken").put("existingSecret", AgentObjects.TOKEN.name());
    } else if (live.has("connectToken")) {
      own.set("connectToken", live.get("connectToken"));
    }
    ObjectNode token = Yaml.JSON.createObjectNode();
    if (own.at("/connectToken/value").isTextual()) {
      token.putObject("connectToken").set("value", own.at("/connectToken/value"));
    }
    return declared.get().overlay(Values.of(own)).overlay(Values.secret(token, redactor));
  }

  /** Whether the release reads its token from the operator's copy. */
  boolean usesTokenCopy() {
    return live().at("/connectToken/existingSecret").asText().equals(AgentObjects.TOKEN.name());
  }

  private JsonNode live() {
    JsonNode live =
        agent
            .release
            .current()
            .<JsonNode>map(revision -> revision.values().tree())
            .orElse(MissingNode.getInstance());
    redactor.hide(live.at("/connectToken/value").asText());
    return live;
  }

  private Stream<List<String>> owned() {
    return Stream.concat(
        Stream.of(URL, TOKEN),
        identityProvider().stream()
            .flatMap(
                provider ->
                    Stream.of(
                        CLUSTER, List.of("serviceAccount", "annotations", provider.annotation()))));
  }

  /** The agent knows the ids of only those clouds in which it has an identity. */
  private Optional<AgentIdentity.Provider> identityProvider() {
    return AgentIdentity.providerFor(agent.cluster);
  }

  private static boolean startsWith(List<String> path, List<String> prefix) {
    return path.size() >= prefix.size() && path.subList(0, prefix.size()).equals(prefix);
  }
}
