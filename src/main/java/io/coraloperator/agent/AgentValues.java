package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.helm.values.ReleaseValues;
import io.coraloperator.helm.values.ValueSources;
import io.coraloperator.helm.values.Values;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.yaml.Yaml;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The chart's values: the user's, and those that the operator owns. */
final class AgentValues {
  private static final List<String> URL = List.of("controlPlaneUrl");
  private static final List<String> CLUSTER = List.of("clusterResourceId");
  private static final List<String> TOKEN = List.of("connectToken");

  private final AgentSpec spec;
  private final InstalledAgent agent;
  private final Redactor redactor;
  private final ValueSources sources;
  private final ReleaseValues all;
  private final Platform platform;

  /** With {@code keepTokenWiring}, an existing release's stays as it is. */
  AgentValues(
      AgentSpec spec,
      InstalledAgent agent,
      Optional<AgentIdentity> identity,
      BooleanSupplier keepTokenWiring,
      Platform platform,
      RunContext context) {
    this.spec = spec;
    this.platform = platform;
    this.agent = agent;
    this.redactor = context.redactor();
    this.sources =
        new ValueSources(
            spec.valuesFrom(),
            spec.values(),
            agent.cluster.resource().getMetadata().getNamespace(),
            agent.helm,
            context);
    this.all =
        new ReleaseValues(
            agent.release,
            sources,
            () -> own(identity.map(AgentIdentity::binding), keepTokenWiring.getAsBoolean()),
            this::combine,
            (recorded, own) -> withOwn(recorded.without(owned().toList()), own.get()));
  }

  ReleaseValues all() {
    return all;
  }

  /** Refuses values that cannot be read, or that are the operator's to set. */
  void check() {
    if (!all.sourcesAreRecorded()) {
      var _ = users();
    }
  }

  boolean declares(List<String> path) {
    return users().covers(path)
        || path.equals(Configuration.MARK)
        || owned().anyMatch(owned -> startsWith(path, owned))
        || (path.equals(CLUSTER) && live().path("clusterResourceId").asText().isEmpty());
  }

  /** Whether the release reads its token from the operator's copy. */
  boolean usesTokenCopy() {
    return live().at("/connectToken/existingSecret").asText().equals(AgentObjects.TOKEN.name());
  }

  private Values users() {
    Values values = sources.read();
    Set<List<String>> paths = values.paths();
    List<String> refused =
        Stream.concat(owned(), Stream.of(CLUSTER, Configuration.MARK))
            .distinct()
            .filter(path -> paths.stream().anyMatch(set -> startsWith(set, path)))
            .map(Values::name)
            .toList();
    if (!refused.isEmpty()) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "The operator sets %s from the manifest's own fields. Remove that from spec.agent.values and valuesFrom."
              .formatted(String.join(" and ", refused)));
    }
    return values;
  }

  private ObjectNode own(Optional<AgentIdentity.Binding> binding, boolean keepTokenWiring) {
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

    if (!keepTokenWiring || (agent.release.current().isEmpty() && !live.has("connectToken"))) {
      own.putObject("connectToken").put("existingSecret", AgentObjects.TOKEN.name());
    } else if (live.has("connectToken")) {
      own.set("connectToken", live.get("connectToken"));
    }
    return own;
  }

  private Values combine(ObjectNode own) {
    return Configuration.marked(
        withOwn(platform.fitted(users()), own),
        live(),
        () ->
            agent
                .live
                .get(AgentObjects.NAMESPACE)
                .map(namespace -> namespace.at("/metadata/uid").asText())
                .orElse(""));
  }

  private Values withOwn(Values users, ObjectNode own) {
    Values values = users.overlay(Values.of(own));
    if (!own.at("/connectToken/value").isTextual()) {
      return values;
    }
    ObjectNode token = Yaml.JSON.createObjectNode();
    token.putObject("connectToken").set("value", own.at("/connectToken/value"));
    return values.overlay(Values.secret(token, redactor));
  }

  private JsonNode live() {
    JsonNode live =
        agent
            .release
            .current()
            .<JsonNode>map(revision -> revision.values().tree())
            .or(() -> agent.unreleased().map(UnreleasedAgent::asValues))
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
