package io.coraloperator.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An agent whose objects belong to no Helm release, as zoorikctl and Argo CD leave them. */
final class UnreleasedAgent {
  private static final String BOOTSTRAP = "zoorik-agent-bootstrap";

  final ObjectValues values;

  /**
   * The field managers that applied the objects. Those of the agent itself start with "zoorik-".
   */
  final Set<String> installers;

  private final LiveObjects live;

  private UnreleasedAgent(LiveObjects live) {
    this.live = live;
    this.values = new ObjectValues(live::get);
    this.installers =
        Stream.concat(
                managersOf(AgentObjects.DEPLOYMENT, Kind.DEPLOYMENT, "/f:spec/f:selector"),
                managersOf(AgentObjects.CONFIG, Kind.CONFIG_MAP, "/f:data"))
            .filter(manager -> !manager.startsWith("zoorik-") && !manager.equals(TakeOver.HELM))
            .collect(Collectors.toCollection(TreeSet::new));
  }

  /** For a cluster with no release. */
  static Optional<UnreleasedAgent> in(LiveObjects live) {
    return live.get(AgentObjects.NAMESPACE)
        .flatMap(_ -> live.get(AgentObjects.CONFIG).or(() -> live.get(AgentObjects.DEPLOYMENT)))
        .filter(object -> ReleaseName.owning(object).isEmpty())
        .map(_ -> new UnreleasedAgent(live));
  }

  /** The values that would give the same agent. Another token than its own would enrol it anew. */
  ObjectNode asValues() {
    ObjectNode read = values.read();
    tokenSecret().ifPresent(name -> read.putObject("connectToken").put("existingSecret", name));
    return read;
  }

  /** The Secret with the token that it enrolled with, without which no new pod starts. */
  Optional<String> tokenSecret() {
    Stream<String> inPod =
        live
            .get(AgentObjects.DEPLOYMENT)
            .map(deployment -> deployment.at("/spec/template/spec"))
            .stream()
            .flatMap(
                pod ->
                    Stream.concat(
                        pod.findValuesAsText("secretName").stream(),
                        pod.findValues("secretKeyRef").stream()
                            .map(ref -> ref.path("name").asText())));
    return Stream.concat(inPod, Stream.of(BOOTSTRAP))
        .filter(
            name ->
                live.get(ObjectId.of(Secret.class, AgentObjects.NAME, name))
                    .filter(secret -> secret.path("data").has(TokenCopy.KEY))
                    .isPresent())
        .findFirst();
  }

  String installer() {
    return installers.stream()
        .findFirst()
        .map(manager -> manager.startsWith("argocd") ? "Argo CD" : manager)
        .orElse("another tool");
  }

  String advice() {
    String first =
        switch (installer()) {
          case "zoorikctl" -> "To take it over,";
          case "Argo CD" -> "To take it over, delete its Application without cascading, and";
          default -> "To take it over, stop that from applying it, and";
        };
    return "The agent was installed by %s, with no Helm release. %s set spec.agent.adopt to true; it needs no new token, and with spec.mode Plan, status.plan first shows what would change."
        .formatted(installer(), first);
  }

  private Stream<String> managersOf(ObjectId id, Kind kind, String field) {
    return live.get(id).stream()
        .flatMap(object -> new ApiObject(kind, "", object).managersOf(field).stream());
  }
}
