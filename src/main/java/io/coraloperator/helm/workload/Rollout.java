package io.coraloperator.helm.workload;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.helm.Mark;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Waits for a release's workloads, and rolls back an upgrade with one that fails to roll out. */
public final class Rollout {
  /** A pod can start to fail without any change of its workload's status. */
  private static final Duration LOOK_AT_PODS = Duration.ofSeconds(20);

  private final Release release;

  private final Set<ObjectId> servedByOnePod;

  public Rollout(Release release) {
    this(release, Set.of());
  }

  /** The Deployments in {@code servedByOnePod} have their further pods only as spares. */
  public Rollout(Release release, Set<ObjectId> servedByOnePod) {
    this.release = release;
    this.servedByOnePod = servedByOnePod;
  }

  /** It needs no upgrade to have passed, since a rollback has to roll out too. */
  public Step step() {
    return new Step(
        "the rollout",
        () -> release.current().filter(Revision::deployed).map(this::observe).orElse(Finding.FINE));
  }

  private Finding observe(Revision current) {
    boolean proven = release.rolledOut().equals(Optional.of(current.number()));
    Map<ObjectId, Workload.State> states = new LinkedHashMap<>();
    current.objects().stream()
        .map(release::idOf)
        .filter(ObjectId::isWorkload)
        .forEach(
            id ->
                states.put(
                    id,
                    release
                        .live()
                        .get(id)
                        .map(found -> new Workload(release, found, current.begunAt(), proven))
                        .map(
                            workload ->
                                servedByOnePod.contains(id)
                                    ? workload.stateIfOnePodServes()
                                    : workload.state())
                        // A kind that is no longer served, or an object that ignoreDrift leaves
                        // deleted, has no pods.
                        .orElseGet(
                            () ->
                                proven || !release.live().serves(id)
                                    ? new Workload.State.Finished("")
                                    : new Workload.State.Running(""))));
    for (var entry : states.entrySet()) {
      switch (entry.getValue()) {
        case Workload.State.Failed(String cause) -> {
          return rollBack(current, proven, entry.getKey(), cause);
        }
        case Workload.State.Wedged(Change deletion) -> {
          return Finding.needed(deletion)
              .then(Finding.waiting("Replacing a pod of an earlier revision."));
        }
        case Workload.State.Running _, Workload.State.Finished _ -> {}
      }
    }
    List<ObjectId> unfinished =
        states.keySet().stream()
            .filter(id -> states.get(id) instanceof Workload.State.Running)
            .toList();
    String notes =
        states.values().stream()
            .map(Workload.State::note)
            .filter(note -> !note.isEmpty())
            .distinct()
            .collect(joining(" "));
    if (unfinished.isEmpty()) {
      Finding marking =
          release.marking(Map.of(Mark.ROLLED_OUT, Integer.toString(current.number())));
      return marking instanceof Finding.Needed needed
          ? needed.then(Finding.fine(notes))
          : Finding.fine(notes);
    }
    Finding.Waiting waiting =
        Finding.waiting(
                "Waiting for %s to roll out. %s"
                    .formatted(
                        unfinished.stream()
                            .limit(5)
                            .map(release.live()::describe)
                            .collect(joining(" and ")),
                        notes)
                    .strip())
            .until(release.live().moved(unfinished));
    return notes.isEmpty() && unfinished.stream().anyMatch(id -> !id.kind().equals("Deployment"))
        ? waiting.after(LOOK_AT_PODS)
        : waiting;
  }

  /** Only an upgrade of the operator's that changed this workload, and never worked, is undone. */
  private Finding rollBack(Revision current, boolean proven, ObjectId stuck, String cause) {
    String what = release.live().describe(stuck);
    Revision good =
        Optional.of(current)
            .filter(revision -> revision.madeByOperator() && !proven)
            .flatMap(release::lastRolledOutBefore)
            .filter(earlier -> !specIn(earlier, stuck).equals(specIn(current, stuck)))
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.ROLLOUT_FAILED,
                        "%s of %s %s did not roll out within its deadline: %s. kubectl describe on its pods in the cluster shows more."
                            .formatted(what, current.chartName(), current.chartVersion(), cause)));
    return Finding.needed(release.rollBack(current, good, what + ": " + cause))
        .then(Finding.waiting("Rolling back.").after(Duration.ZERO));
  }

  private Optional<JsonNode> specIn(Revision revision, ObjectId workload) {
    return revision.objects().stream()
        .filter(object -> release.idOf(object).equals(workload))
        .findFirst()
        .map(object -> object.path("spec"));
  }
}
