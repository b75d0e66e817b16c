package io.coraloperator.agent;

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

  /** Whether somebody else installed the agent. */
  boolean adopted() {
    return release
        .current()
        .map(revision -> !revision.createdByOperator() || release.mark(Mark.TAKE_OVER).isPresent())
        .orElseGet(() -> unreleased().isPresent());
  }

  /** The agent's objects, if they are there with no release. */
  Optional<UnreleasedAgent> unreleased() {
    return release.current().isPresent() ? Optional.empty() : UnreleasedAgent.in(live);
  }

  /**
   * Whether a take-over has yet to give one working rollout, so that the former pods may be all
   * there is.
   */
  boolean isHalfTakenOver() {
    return release.mark(Mark.TAKE_OVER).isPresent() && release.rolledOut().isEmpty();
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
    return unreleased().map(UnreleasedAgent::advice);
  }
}
