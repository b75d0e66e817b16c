package io.coraloperator.helm.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;

/** A pod that is not ready, and why. */
record UnreadyPod(ApiObject pod) {
  /** As long as a Deployment gets by default. */
  static final Duration DEADLINE = Duration.ofMinutes(10);

  /**
   * The kubelet tries several times in this, which outlasts a registry's hiccup or a new role's
   * lag.
   */
  private static final Duration DEADLINE_WHILE_FAILING = Duration.ofMinutes(2);

  private static final Pattern FAILING =
      Pattern.compile(".*(BackOff|Error)|Err.*|InvalidImageName");

  static boolean isOne(ApiObject pod) {
    return pod.deletedAt().isPresent() || !isReady(pod.json());
  }

  boolean isTerminating() {
    return pod.deletedAt().isPresent();
  }

  /** Whether it is unscheduled because the host's port is taken. */
  boolean lacksPort() {
    return condition(pod.json(), "PodScheduled")
        .filter(scheduled -> scheduled.path("message").asText().contains("free ports"))
        .isPresent();
  }

  boolean isFailing() {
    return containerState()
        .filter(state -> FAILING.matcher(state.path("reason").asText()).matches())
        .isPresent();
  }

  /**
   * It counts from when it was last ready, or else from its creation, but never from before the
   * revision.
   */
  boolean isOverdue(Instant revisionBegan, Instant now) {
    Instant created = Instant.parse(pod.at("/metadata/creationTimestamp").asText());
    Instant unready =
        condition(pod.json(), "Ready")
            .filter(_ -> !keepsRestarting())
            .map(ready -> ready.path("lastTransitionTime").textValue())
            .map(Instant::parse)
            .orElse(created);
    return !isTerminating()
        && ObjectUtils.max(revisionBegan, unready)
            .plus(isFailing() ? DEADLINE_WHILE_FAILING : DEADLINE)
            .isBefore(now);
  }

  /** With no readiness probe, such a pod is ready for a moment at each start. */
  private boolean keepsRestarting() {
    return isFailing()
        && pod.at("/status/containerStatuses")
            .valueStream()
            .anyMatch(container -> container.path("restartCount").asInt() >= 4);
  }

  /** Whether its node is down, or has a taint and has not taken it. */
  boolean isNodeAtFault(LiveObjects live) {
    return !node().isEmpty()
        && live.get(ObjectId.of(Node.class, "", node()))
            .map(
                node ->
                    !isReady(node)
                        || (!node.at("/spec/taints").isEmpty()
                            && (pod.at("/spec/nodeName").isMissingNode()
                                || pod.at("/status/phase").asText().equals("Failed"))))
            .orElse(true);
  }

  /** A DaemonSet's pod names its node before it is scheduled. */
  String node() {
    return pod.at("/spec/nodeName")
        .asText(
            pod.at(
                    "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields/0/values/0")
                .asText());
  }

  @Override
  public String toString() {
    return "its pod %s is %s"
        .formatted(
            pod.name(),
            containerState()
                .or(
                    () ->
                        condition(pod.json(), "PodScheduled")
                            .filter(scheduled -> scheduled.has("reason")))
                .map(
                    state ->
                        state.path("reason").asText()
                            + (state.has("message")
                                ? " ("
                                    + StringUtils.abbreviate(state.path("message").asText(), 300)
                                    + ")"
                                : ""))
                .orElse("not ready"));
  }

  /** Of the first container that waits or has ended badly. */
  private Optional<JsonNode> containerState() {
    return Stream.concat(
            pod.at("/status/initContainerStatuses").valueStream(),
            pod.at("/status/containerStatuses").valueStream())
        .flatMap(
            container ->
                Stream.of(container.at("/state/waiting"), container.at("/state/terminated")))
        .filter(state -> state.has("reason") && !state.path("reason").asText().equals("Completed"))
        .findFirst();
  }

  private static boolean isReady(JsonNode podOrNode) {
    return condition(podOrNode, "Ready")
        .filter(ready -> ready.path("status").asText().equals("True"))
        .isPresent();
  }

  private static Optional<JsonNode> condition(JsonNode object, String type) {
    return object
        .at("/status/conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(type))
        .findFirst();
  }
}
