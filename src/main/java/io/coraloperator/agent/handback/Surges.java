package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.agent.handback.Surge.Workload;
import io.coraloperator.api.Api;
import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The extra replicas that Coral adds for a rollout or a move. Their records go last, so that a
 * reconcile that is cut short finds them again.
 */
final class Surges {
  private static final String MARKERS = VendorNames.ROLLOUT_MARKERS;
  private static final String ROWS = "/status/handover/pods";
  private static final String DELETION_COST = "controller.kubernetes.io/pod-deletion-cost";
  private static final String CORAL_COST = "-1000";

  /** Kept beside the records, so that the wait survives a restart of the operator. */
  private static final String SHRINKING_SINCE = Api.GROUP + "/shrinking-since";

  private static final Duration SHRINK_WAIT = Duration.ofSeconds(30);

  private final ObjectApi api;
  private final InstantSource clock;
  private final List<ApiObject> markers;
  private final List<ApiObject> requests;
  private final Map<Workload, Set<Integer>> bases = new LinkedHashMap<>();

  Surges(ObjectApi api, InstantSource clock) {
    this.clock = clock;
    this.api = api;
    markers = api.get(Kind.CONFIG_MAP, Records.AGENT_NAMESPACE, MARKERS).stream().toList();
    requests = api.list(Records.GROUP, "ActionRequest", request -> !surges(request).isEmpty());
    for (ApiObject holder : holders()) {
      for (Surge surge : surges(holder)) {
        bases
            .computeIfAbsent(surge.workload(), _ -> new TreeSet<>(Comparator.reverseOrder()))
            .add(surge.base());
      }
    }
  }

  /** Takes a replica away only where the workload still runs exactly the one that Coral added. */
  Finding scaleBack() {
    var undo = new Undo(api);
    bases.forEach(
        (workload, counts) ->
            scale(workload)
                .ifPresent(scale -> undo.scale(scale, withoutSurges(scale.replicas(), counts))));
    return undo.finding();
  }

  private static int withoutSurges(int replicas, Set<Integer> basesDescending) {
    int left = replicas;
    for (int base : basesDescending) {
      if (left == base + 1) {
        left = base;
      }
    }
    return left;
  }

  /** The deletion cost tells Kubernetes which pod to remove, so it stays until that is done. */
  Finding shrink() {
    if (!isShrinking()) {
      return Finding.FINE;
    }
    ApiObject holder = holders().getFirst();
    Instant since =
        holder.annotation(SHRINKING_SINCE).flatMap(Records::time).orElseGet(() -> clock.instant());
    Duration left = Duration.between(clock.instant(), since.plus(SHRINK_WAIT));
    if (!left.isPositive() || left.compareTo(SHRINK_WAIT.multipliedBy(2)) > 0) {
      return Finding.FINE;
    }
    return new Undo(api)
        .edit(
            holder,
            (_, edit) -> edit.set(since.toString(), "metadata", "annotations", SHRINKING_SINCE))
        .then(
            Finding.waiting("Workloads are shedding the extra replicas that Coral added.")
                .after(left)
                .until(() -> !isShrinking()));
  }

  Finding forget() {
    var undo = new Undo(api);
    scales().forEach(scale -> undo.edit(livePods(scale), Surges::unmark));
    return undo.edit(markers, Surges::dropMarkers)
        .edit(
            requests.stream().map(request -> request.through("status")).toList(), Surges::dropRows)
        .finding();
  }

  private boolean isShrinking() {
    return scales().stream()
        .anyMatch(
            scale -> {
              List<ApiObject> pods = livePods(scale);
              return pods.size() > scale.replicas() && pods.stream().anyMatch(Surges::isMarked);
            });
  }

  private List<ApiObject> holders() {
    return Stream.concat(markers.stream(), requests.stream()).toList();
  }

  private static List<Surge> surges(ApiObject holder) {
    Stream<Optional<Surge>> records =
        holder.kind().equals(Kind.CONFIG_MAP)
            ? holder.at("/data").valueStream().map(Surge::ofMarker)
            : holder.at(ROWS).valueStream().map(Surge::ofRow);
    return records.flatMap(Optional::stream).toList();
  }

  private List<ApiObject> scales() {
    return bases.keySet().stream().flatMap(workload -> scale(workload).stream()).toList();
  }

  private Optional<ApiObject> scale(Workload workload) {
    return api.scale(workload.group(), workload.kind(), workload.namespace(), workload.name());
  }

  private List<ApiObject> livePods(ApiObject scale) {
    String selector = scale.at("/status/selector").asText();
    return selector.isEmpty()
        ? List.of()
        : api.list(Kind.POD, scale.namespace(), selector, pod -> pod.deletedAt().isEmpty());
  }

  private static boolean isMarked(ApiObject pod) {
    return pod.annotation(DELETION_COST).filter(CORAL_COST::equals).isPresent();
  }

  private static void unmark(ApiObject pod, Edit edit) {
    if (isMarked(pod)) {
      edit.removeAnnotations(DELETION_COST);
    }
  }

  private static void dropMarkers(ApiObject configMap, Edit edit) {
    for (Map.Entry<String, JsonNode> entry : configMap.at("/data").properties()) {
      if (Surge.ofMarker(entry.getValue()).isPresent()) {
        edit.remove("data", entry.getKey());
      }
    }
    edit.removeAnnotations(SHRINKING_SINCE);
  }

  private static void dropRows(ApiObject request, Edit edit) {
    edit.set(
        request.at(ROWS).valueStream().filter(row -> Surge.ofRow(row).isEmpty()).toList(),
        "status",
        "handover",
        "pods");
  }
}
