package io.coraloperator.helm.workload;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.helm.Release;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.plan.Change;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How far one live Deployment, DaemonSet or StatefulSet has rolled out. Only a Deployment has a
 * deadline of its own; the others are judged by their pods.
 *
 * @param since when the release's revision began
 * @param proven whether that revision has rolled out before
 */
record Workload(Release release, ObjectNode object, Instant since, boolean proven) {
  sealed interface State {
    default String note() {
      return "";
    }

    record Finished(String note) implements State {}

    record Running(String note) implements State {}

    record Failed(String cause) implements State {}

    /** A StatefulSet never replaces a pod that has not become ready, even after a rollback. */
    record Wedged(Change deletion) implements State {}
  }

  /** Whether the controller has seen the workload's latest spec. */
  static boolean observed(JsonNode workload) {
    return workload.at("/status/observedGeneration").asLong()
        >= workload.at("/metadata/generation").asLong();
  }

  State state() {
    if (!observed(object)) {
      return new State.Running("");
    }
    int replicas = object.at("/spec/replicas").asInt();
    return switch (object.path("kind").asText()) {
      case "Deployment" -> ofDeployment(replicas);
      case "DaemonSet" ->
          byPods(
              count("desiredNumberScheduled"),
              0,
              count("updatedNumberScheduled"),
              count("numberAvailable"));
      default ->
          byPods(
              replicas,
              object.at("/spec/updateStrategy/rollingUpdate/partition").asInt(),
              count("updatedReplicas"),
              count("availableReplicas"));
    };
  }

  /** For a Deployment whose further pods are spares. */
  State stateIfOnePodServes() {
    if (!observed(object) || count("availableReplicas") == 0) {
      return state();
    }
    if (count("replicas") <= count("updatedReplicas")) {
      return new State.Finished("");
    }
    List<UnreadyPod> pods = unready();
    return !pods.isEmpty() && pods.stream().allMatch(UnreadyPod::lacksPort)
        ? new State.Finished(
            "%s keeps a pod of an earlier revision, since no node has its port free for a new one. Add a node, or delete that pod."
                .formatted(release.live().describe(release.idOf(object))))
        : state();
  }

  private State ofDeployment(int replicas) {
    int updated = count("updatedReplicas");
    if (object.at("/spec/paused").asBoolean()
        || (updated >= replicas
            && count("replicas") <= updated
            && count("availableReplicas") >= updated)) {
      return new State.Finished("");
    }
    if (condition("reason", "ProgressDeadlineExceeded").isEmpty()) {
      return new State.Running("");
    }
    return new State.Failed(
        unready().stream()
            .filter(pod -> !pod.isTerminating())
            .findFirst()
            .map(UnreadyPod::toString)
            .or(
                () ->
                    condition("type", "ReplicaFailure")
                        .map(failure -> failure.path("message").asText()))
            .orElse("it has made no progress"));
  }

  private State byPods(int wanted, int heldBack, int updated, int available) {
    boolean byHand = object.at("/spec/updateStrategy/type").asText().equals("OnDelete");
    int outdated = byHand ? 0 : Math.max(0, wanted - heldBack - updated);
    if (outdated == 0 && available >= wanted) {
      return new State.Finished("");
    }
    if (proven && outdated == 0 && available > 0) {
      // Nodes come and go, and their pods take a moment to start.
      return new State.Finished("");
    }

    List<UnreadyPod> pods = unready();
    Instant now = release.now();
    for (UnreadyPod pod : pods) {
      if (!byHand
          && heldBack == 0
          && (pod.isFailing() || pod.isOverdue(Instant.MIN, now))
          && !pod.isTerminating()
          && isOfEarlierRevision(pod)) {
        return new State.Wedged(
            Change.delete(pod.pod().toString(), () -> release.live().api().delete(pod.pod())));
      }
      if (pod.isOverdue(since, now) && !pod.isNodeAtFault(release.live())) {
        return new State.Failed(pod.toString());
      }
    }
    if (pods.isEmpty()) {
      return !proven && since.plus(UnreadyPod.DEADLINE).isBefore(now) && updated == 0
          ? new State.Failed("it has created no pod")
          : new State.Running("");
    }

    if (!pods.stream().allMatch(pod -> pod.isNodeAtFault(release.live()))) {
      return new State.Running("");
    }
    String note =
        "%s has no pod on the node %s, which is down or tainted."
            .formatted(release.live().describe(release.idOf(object)), pods.getFirst().node());
    return available > 0 && outdated <= pods.size() && available + pods.size() >= wanted
        ? new State.Finished(note)
        : new State.Running(note);
  }

  private boolean isOfEarlierRevision(UnreadyPod pod) {
    String latest = object.at("/status/updateRevision").asText();
    String own = pod.pod().label("controller-revision-hash");
    return !latest.isEmpty() && !own.isEmpty() && !own.equals(latest);
  }

  private List<UnreadyPod> unready() {
    String selector =
        object
            .at("/spec/selector/matchLabels")
            .propertyStream()
            .map(label -> label.getKey() + "=" + label.getValue().asText())
            .collect(joining(","));
    return release
        .live()
        .api()
        .list(
            Kind.POD,
            object.at("/metadata/namespace").asText(),
            selector,
            pod -> isOwn(pod) && UnreadyPod.isOne(pod))
        .stream()
        .map(UnreadyPod::new)
        .toList();
  }

  /** A Deployment's pods belong to its ReplicaSets, whose names start with its own. */
  private boolean isOwn(ApiObject pod) {
    return pod.at("/metadata/ownerReferences")
        .valueStream()
        .anyMatch(
            owner ->
                owner.path("kind").asText().equals("ReplicaSet")
                    ? object.path("kind").asText().equals("Deployment")
                        && owner
                            .path("name")
                            .asText()
                            .startsWith(object.at("/metadata/name").asText() + "-")
                    : owner.path("uid").equals(object.at("/metadata/uid")));
  }

  private Optional<JsonNode> condition(String field, String value) {
    return object
        .at("/status/conditions")
        .valueStream()
        .filter(condition -> condition.path(field).asText().equals(value))
        .findFirst();
  }

  private int count(String field) {
    return object.path("status").path(field).asInt();
  }
}
