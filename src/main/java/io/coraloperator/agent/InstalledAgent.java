package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.ReleaseRecord;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.helm.Helm;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Releases;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.RunContext;
import java.util.List;
import java.util.Optional;

/** The agent as it is in the cluster: its release, wherever that is, and its live objects. */
final class InstalledAgent {
  private static final String PURPOSE = Mark.AGENT;
  private static final ReleaseName DEFAULT = new ReleaseName("default", AgentObjects.CHART);

  final ClusterConnection cluster;
  final LiveObjects live;
  final Release release;
  final Helm helm;

  InstalledAgent(ClusterConnection cluster, Helm helm, RunContext context) {
    this.helm = helm;
    this.cluster = cluster;
    this.live = new LiveObjects(cluster.target());
    this.release =
        new Release(
            helm,
            context,
            cluster.resource(),
            PURPOSE,
            cluster.target(),
            live,
            new Lazy<>(this::locate),
            this::lastRecord);
  }

  /** What status says of one API server says nothing of another. */
  private Optional<ReleaseRecord> lastRecord() {
    return Optional.ofNullable(cluster.resource().lastStatus().release())
        .filter(_ -> !cluster.hasMoved());
  }

  private ReleaseName locate() {
    return live.get(AgentObjects.DEPLOYMENT)
        .flatMap(ReleaseName::owning)
        .or(() -> live.get(AgentObjects.NAMESPACE).flatMap(ReleaseName::owning))
        .or(() -> lastRecord().map(last -> new ReleaseName(last.namespace(), last.name())))
        .or(() -> Releases.named(cluster.target().get(), AgentObjects.CHART).stream().findFirst())
        .or(() -> Releases.managedAs(cluster.target().get(), PURPOSE).stream().findFirst())
        .orElse(DEFAULT);
  }

  /** Whether somebody else installed the release. */
  boolean adopted() {
    return release.current().filter(revision -> !revision.createdByOperator()).isPresent();
  }

  /** Why the agent here is not the operator's to take, if it is not. */
  Optional<String> otherManager(String chartName) {
    Optional<Revision> current = release.current();
    if (current.isPresent()) {
      return current
          .filter(
              revision ->
                  !release.managed()
                      && !revision.chartName().equals(chartName)
                      && !revision.chartName().equals(AgentObjects.CHART))
          .map(
              revision ->
                  "The namespace or Deployment zoorik-agent belongs to %s, of the chart %s. Take the agent out of that chart, or leave spec.agent out."
                      .formatted(release.name(), revision.chartName()));
    }
    if (live.get(AgentObjects.NAMESPACE).isEmpty()) {
      return Optional.empty();
    }
    return live.get(AgentObjects.CONFIG)
        .or(() -> live.get(AgentObjects.DEPLOYMENT))
        .filter(object -> ReleaseName.owning(object).isEmpty())
        .map(InstalledAgent::managerAdvice);
  }

  private static String managerAdvice(JsonNode object) {
    List<String> managers = object.at("/metadata/managedFields").findValuesAsText("manager");
    String then = "then give this CoralCluster a new connect token. Or leave spec.agent out.";
    if (managers.contains("zoorikctl")) {
      return "The agent was installed by zoorikctl, and Helm cannot adopt it. Run zoorikctl cluster disconnect on the cluster, "
          + then;
    }
    if (AgentObjects.annotation(object, "argocd.argoproj.io/tracking-id").isPresent()
        || object.at("/metadata/labels").has("argocd.argoproj.io/instance")
        || managers.stream().anyMatch(manager -> manager.startsWith("argocd"))) {
      return "The agent is managed by Argo CD, with no Helm release. Delete its Application without cascading, run zoorikctl cluster disconnect on the cluster, "
          + then;
    }
    return "The agent was installed by %s, with no Helm release. Stop that from applying it, run zoorikctl cluster disconnect on the cluster, %s"
        .formatted(managers.isEmpty() ? "another tool" : managers.getFirst(), then);
  }
}
