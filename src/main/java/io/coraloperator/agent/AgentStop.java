package io.coraloperator.agent;

import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.Step;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The start of a disconnect: stop the agent, see that it has stopped, and tell the control plane.
 */
final class AgentStop {
  private static final String STILL_LISTED =
      "Coral's control plane was not told of the disconnect, so the cluster stays in the console: remove it there.";

  private final InstalledAgent agent;
  private final ControlPlane controlPlane;
  private final Redactor redactor;
  private final Instant deadline;

  AgentStop(InstalledAgent agent, ControlPlane controlPlane, Redactor redactor, Instant startedAt) {
    this.agent = agent;
    this.controlPlane = controlPlane;
    this.redactor = redactor;
    this.deadline = startedAt.plusSeconds(90);
  }

  /** False once there is no more point in waiting for the agent before its rights are revoked. */
  boolean canBeConfirmed() {
    return switch (Read.of(this::pods)) {
      case Read.Found(List<Pod> pods) -> pods.isEmpty() || agent.cluster.now().isBefore(deadline);
      // An agent that cannot be seen may be running.
      case Read.Failed<List<Pod>> _, Read.Absent<List<Pod>> _ -> false;
    };
  }

  Step scaleDown() {
    return new Step(
        "stopping the agent",
        () -> {
          int replicas =
              agent
                  .live
                  .get(AgentObjects.DEPLOYMENT)
                  .map(deployment -> deployment.at("/spec/replicas").asInt())
                  .orElse(0);
          return replicas == 0
              ? Finding.FINE
              : Finding.needed(AgentObjects.scale(agent.live, replicas, 0));
        });
  }

  Step stopped() {
    return new Step("stopping the agent", this::podsGone);
  }

  Step notifyControlPlane() {
    return new Step(
        "telling the control plane",
        () -> Credential.read(agent.live, redactor).map(this::giveUp).orElse(Finding.FINE));
  }

  private Finding podsGone() {
    List<Pod> pods = pods();
    if (pods.isEmpty()) {
      return Finding.FINE;
    }
    List<Change> stranded = pods.stream().filter(this::stranded).map(this::forceOut).toList();
    if (stranded.isEmpty() && agent.cluster.now().isAfter(deadline)) {
      throw new Problem(
          Reason.AGENT_NOT_STOPPED,
          "The agent's pod %s has not stopped within 90 s. Find what holds it with kubectl describe in the cluster."
              .formatted(pods.getFirst().getMetadata().getName()));
    }
    return Finding.needed(stranded)
        .then(
            Finding.waiting("Waiting for the agent's pod to stop.")
                .until(() -> !pods().equals(pods)));
  }

  private Change forceOut(Pod pod) {
    return Change.delete(
        "Pod zoorik-agent/" + pod.getMetadata().getName(),
        () ->
            agent.cluster.target().get().run(api -> api.resource(pod).withGracePeriod(0).delete()));
  }

  private Finding giveUp(Credential credential) {
    if (credential.givenUp()) {
      return credential.refused() ? Finding.fine(STILL_LISTED) : Finding.FINE;
    }
    Optional<String> url = url();
    if (url.isEmpty()) {
      return Finding.fine(STILL_LISTED);
    }
    Runnable tell =
        () ->
            credential.markGivenUp(
                agent.live, controlPlane.disconnect(url.get(), credential.value()));
    return Finding.needed(
            new Change(
                Change.Action.NOTIFY, "Coral's control plane at " + url.get(), List.of(), tell))
        .then(Finding.waiting("Told the control plane.").after(Duration.ZERO));
  }

  /**
   * The credential belongs to the control plane that the agent uses, whatever the spec says now.
   */
  private Optional<String> url() {
    return agent
        .live
        .get(AgentObjects.CONFIG)
        .map(config -> config.at("/data/controlPlaneUrl").asText())
        .or(
            () ->
                agent
                    .release
                    .current()
                    .map(revision -> revision.values().tree().path("controlPlaneUrl").asText()))
        .filter(url -> url.matches(AgentSpec.CONTROL_PLANE_URL));
  }

  private List<Pod> pods() {
    return AgentObjects.pods(agent.cluster.target().get());
  }

  /** No kubelet will ever confirm the end of a pod on a dead node. */
  private boolean stranded(Pod pod) {
    String node = pod.getSpec().getNodeName();
    return pod.isMarkedForDeletion()
        && node != null
        && agent.live.get(Node.class, "", node).filter(Readiness::isNodeReady).isEmpty();
  }
}
