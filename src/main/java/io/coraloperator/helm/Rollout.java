package io.coraloperator.helm;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Waits for a release's workloads, and rolls back an upgrade whose rollout passes its deadline. */
public final class Rollout {
  private final Release release;
  private final Set<String> kinds;

  /** {@code kinds} are those to wait for: Deployment, DaemonSet or both. */
  public Rollout(Release release, Set<String> kinds) {
    this.release = release;
    this.kinds = kinds;
  }

  public Step step() {
    return new Step(
        "the rollout",
        () ->
            release
                .current()
                .map(this::observe)
                .orElseGet(() -> Finding.waiting("Waiting for the release to be installed.")));
  }

  /** Whether the controller has seen the workload's latest spec. */
  public static boolean observed(JsonNode workload) {
    return workload.at("/status/observedGeneration").asLong()
        >= workload.at("/metadata/generation").asLong();
  }

  private Finding observe(Revision current) {
    List<ObjectId> unfinished =
        current.objects().stream()
            .filter(object -> kinds.contains(object.path("kind").asText()))
            .map(this::id)
            .filter(id -> release.live.get(id).filter(Rollout::finished).isEmpty())
            .toList();
    if (unfinished.isEmpty()) {
      return release.marking(Map.of(Mark.ROLLED_OUT, Integer.toString(current.number())));
    }
    return unfinished.stream()
        .filter(id -> release.live.get(id).filter(Rollout::pastDeadline).isPresent())
        .findFirst()
        .map(stuck -> rollBack(current, stuck))
        .orElseGet(
            () ->
                Finding.waiting(
                        "Waiting for %s to roll out."
                            .formatted(
                                unfinished.stream()
                                    .map(release.live::describe)
                                    .collect(joining(" and "))))
                    .until(release.live.moved(unfinished)));
  }

  /** Only an upgrade of the operator's that changed this workload, and never worked, is undone. */
  private Finding rollBack(Revision current, ObjectId stuck) {
    Optional<Integer> lastRolledOut = release.rolledOut();
    Revision good =
        current
            .ownLabels()
            .filter(_ -> !lastRolledOut.equals(Optional.of(current.number())))
            .flatMap(
                _ ->
                    lastRolledOut
                        .flatMap(
                            number ->
                                Releases.numbered(release.target.get(), release.name(), number))
                        .or(() -> Releases.lastGoodBefore(release.target.get(), current)))
            .filter(earlier -> !specIn(earlier, stuck).equals(specIn(current, stuck)))
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.ROLLOUT_FAILED,
                        "%s did not roll out within its deadline. kubectl describe on its pods in the cluster shows why."
                            .formatted(release.live.describe(stuck))));
    return Finding.needed(release.rollBack(current, good))
        .then(Finding.waiting("Rolling back.").after(Duration.ZERO));
  }

  private Optional<JsonNode> specIn(Revision revision, ObjectId workload) {
    return revision.objects().stream()
        .filter(object -> id(object).equals(workload))
        .findFirst()
        .map(object -> object.path("spec"));
  }

  private ObjectId id(JsonNode object) {
    return ObjectId.of(object, release.name().namespace());
  }

  private static boolean finished(JsonNode workload) {
    JsonNode status = workload.path("status");
    if (workload.path("kind").asText().equals("DaemonSet")) {
      int wanted = status.path("desiredNumberScheduled").asInt();
      return observed(workload)
          && status.path("updatedNumberScheduled").asInt() >= wanted
          && status.path("numberAvailable").asInt() >= wanted;
    }
    int updated = status.path("updatedReplicas").asInt();
    return observed(workload)
        && updated >= workload.at("/spec/replicas").asInt()
        && status.path("replicas").asInt() <= updated
        && status.path("availableReplicas").asInt() >= updated;
  }

  private static boolean pastDeadline(JsonNode workload) {
    return observed(workload)
        && workload
            .at("/status/conditions")
            .valueStream()
            .anyMatch(
                condition -> condition.path("reason").asText().equals("ProgressDeadlineExceeded"));
  }
}
