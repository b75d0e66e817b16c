package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.Steps;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Empties and deletes Zoorik's Karpenter pools. It evicts nothing: Karpenter does, within
 * disruption budgets. All that it has to remember is on the pools and their nodes.
 */
final class Drain {
  private static final Duration POLL = Duration.ofSeconds(10);
  private static final Duration PATIENCE = Duration.ofMinutes(20);
  private static final String RESTARTED_AT = "kubectl.kubernetes.io/restartedAt";
  private static final String KEPT = "Coral's CRDs and the release stay until the pool has gone.";

  private final ObjectApi api;
  private final Instant now;
  private final String request;
  private final Obstacles obstacles;
  private final Lazy<List<ApiObject>> rolling;
  private final Set<String> stamps = new HashSet<>();
  private final Set<String> restarted = new HashSet<>();

  /**
   * {@code request} changes with each requested reconcile, which starts a drain that has stopped
   * anew.
   */
  Drain(ObjectApi api, Instant now, String request) {
    this.api = api;
    this.now = now.truncatedTo(ChronoUnit.SECONDS);
    this.request = Text.fingerprint(request, 12);
    this.obstacles = new Obstacles(api);
    this.rolling =
        new Lazy<>(
            () ->
                api.list(
                    Kind.DEPLOYMENT,
                    deployment -> !restartedAt(deployment).isEmpty() && unrolled(deployment) > 0));
  }

  void addTo(Steps steps, Pools pools) {
    // All pools are closed before any pod moves, and read again afterwards.
    Step closed = steps.add(new Step("the cordons on Zoorik's pools", () -> cordons(pools)));
    var fresh = new Lazy<>(() -> new Pools(api));
    var occupants = new Lazy<>(() -> new Occupants(api, fresh.get()));
    for (ZoorikPool pool : pools.zooriks) {
      steps.add(
          new Step(
                  "the drain of " + pool,
                  () ->
                      fresh.get().zooriks.stream()
                          .filter(found -> found.name().equals(pool.name()))
                          .findFirst()
                          .map(found -> drain(found, occupants.get()))
                          .orElse(Finding.FINE))
              .needs(closed));
    }
  }

  /** For a disconnect that is called off. A pool that has been emptied stays so. */
  static List<Change> callOff(ObjectApi api) {
    var pools = new Pools(api);
    return pools.zooriks.stream()
        .flatMap(
            pool ->
                Stream.concat(
                    new Undo(api).edit(pools.nodesOf(pool), Marks::uncordon).changes().stream(),
                    pool
                        .object()
                        .annotation(ZoorikPool.PROGRESS)
                        .map(_ -> pool.record(api, Optional.empty()))
                        .stream()))
        .toList();
  }

  private Finding cordons(Pools pools) {
    var occupants = new Occupants(api, pools);
    List<Change> changes = new ArrayList<>();
    for (ZoorikPool pool : pools.zooriks) {
      boolean held = occupants.holding(pool).isPresent();
      Optional<ZoorikPool.Progress> progress =
          held ? Optional.empty() : Optional.of(progress(pool, occupants));
      progress.ifPresent(known -> stamps.add(known.since().toString()));
      if (!progress.equals(pool.progress())) {
        changes.add(pool.record(api, progress));
      }
      boolean open = held || progress.flatMap(ZoorikPool.Progress::stoppedFor).isPresent();
      changes.addAll(
          new Undo(api)
              .edit(pools.nodesOf(pool), open ? Marks::uncordon : Marks::cordon)
              .changes());
    }
    return Finding.needed(changes);
  }

  /**
   * Starting again by itself would restart the same Deployments for ever, so it takes a request, or
   * none being left.
   */
  private ZoorikPool.Progress progress(ZoorikPool pool, Occupants occupants) {
    return pool.progress()
        .filter(
            known ->
                known.stoppedFor().isEmpty()
                    || (known.request().equals(request)
                        && !occupants.confinedDeployments(pool).isEmpty()))
        .orElse(ZoorikPool.Progress.begun(now, request));
  }

  private Finding drain(ZoorikPool pool, Occupants occupants) {
    occupants
        .holding(pool)
        .ifPresent(
            cause -> {
              throw new Problem(
                  Reason.POOLS_IN_USE,
                  "Zoorik's %s is not drained, since %s. Move or delete the pod, or annotate it cluster-autoscaler.kubernetes.io/safe-to-evict=true. %s"
                      .formatted(pool, cause, KEPT));
            });
    ZoorikPool.Progress progress = progress(pool, occupants);
    progress
        .stoppedFor()
        .ifPresent(
            cause -> {
              throw new Problem(
                  Reason.POOLS_IN_USE,
                  "The drain of Zoorik's %s has stopped, and its nodes take pods again, since a Deployment did not move in 20 minutes: %s. Make room on other nodes, then set the annotation %s. %s"
                      .formatted(pool, cause, Api.RECONCILE_AT, KEPT));
            });
    String stamp = progress.since().toString();
    // A Deployment can span pools whose drains began at different times.
    List<ApiObject> due =
        occupants.confinedDeployments(pool).stream()
            .filter(deployment -> !stamps.contains(restartedAt(deployment)))
            .toList();
    if (!due.isEmpty()) {
      return Finding.needed(
              due.stream()
                  .filter(deployment -> restarted.add(deployment.uid()))
                  .map(deployment -> restart(deployment, stamp))
                  .toList())
          .then(waiting(pool, "Deployments that run only there are starting pods elsewhere"))
          .andLater(() -> emptyAndDelete(pool, occupants));
    }
    List<ApiObject> moving =
        rolling.get().stream()
            .filter(deployment -> stamps.contains(restartedAt(deployment)))
            .toList();
    if (!pool.isEmptied()) {
      return moving.isEmpty()
          ? empty(pool, progress, occupants)
              .then(waiting(pool, "Karpenter is removing its nodes"))
              .andLater(() -> Finding.needed(deletion(pool)))
          : awaitRollouts(pool, progress, moving);
    }
    return awaitExit(pool, progress, occupants);
  }

  private Finding awaitRollouts(
      ZoorikPool pool, ZoorikPool.Progress progress, List<ApiObject> moving) {
    ApiObject first = moving.getFirst();
    return watch(
        pool,
        progress,
        moving.stream().mapToInt(Drain::unrolled).sum(),
        first + " is starting pods elsewhere",
        () ->
            Finding.needed(
                    pool.record(
                        api,
                        Optional.of(
                            progress.stopped(
                                obstacles.ofStarting(
                                    new App(
                                        "Deployment",
                                        "apps/v1",
                                        first.namespace(),
                                        first.name(),
                                        first.uid()))))))
                .then(waiting(pool, "a Deployment does not move").after(Duration.ZERO)));
  }

  private Finding awaitExit(ZoorikPool pool, ZoorikPool.Progress progress, Occupants occupants) {
    List<ApiObject> pods = occupants.of(pool);
    int nodes =
        api.discover(Pools.KARPENTER, "NodeClaim")
            .map(kind -> api.list(kind, "", Pools.POOL_LABEL + "=" + pool.name(), _ -> true).size())
            .orElse(0);
    Map<App, Integer> lacking = new LinkedHashMap<>();
    pool.apps().forEach(app -> lacking.put(app, app.missing(api)));
    lacking.values().removeIf(missing -> missing == 0);
    if (nodes == 0 && lacking.isEmpty() && pool.object().deletedAt().isEmpty()) {
      return Finding.needed(deletion(pool))
          .then(waiting(pool, "it is being deleted").after(Duration.ZERO));
    }
    int left = pods.size() + nodes + lacking.values().stream().mapToInt(Integer::intValue).sum();
    return watch(
        pool,
        progress,
        left,
        "pods left: %d, nodes left: %d, apps not yet running: %d"
            .formatted(pods.size(), nodes, lacking.size()),
        () -> {
          String cause =
              !pods.isEmpty()
                  ? obstacles.ofLeaving(pods)
                  : lacking.keySet().stream()
                      .findFirst()
                      .map(obstacles::ofStarting)
                      .orElse(
                          "Karpenter has not removed it or its NodeClaims; its log may say why");
          throw new Problem(
              Reason.POOLS_IN_USE,
              "The drain of Zoorik's %s has not moved for 20 minutes: %s. No pod is forced out, and the drain goes on once that is cured. %s"
                  .formatted(pool, cause, KEPT));
        });
  }

  /** Waits for as long as what is left keeps reaching new lows. */
  private Finding watch(
      ZoorikPool pool,
      ZoorikPool.Progress progress,
      int left,
      String state,
      Supplier<Finding> stuck) {
    if (left < progress.left()) {
      return Finding.needed(pool.record(api, Optional.of(progress.at(left, now))))
          .then(waiting(pool, state));
    }
    return progress.movedAt().plus(PATIENCE).isBefore(now) ? stuck.get() : waiting(pool, state);
  }

  /** One write, since nothing shows afterwards which apps were there. */
  private Finding.Needed empty(ZoorikPool pool, ZoorikPool.Progress progress, Occupants occupants) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch.putObject("spec").put("replicas", 0);
    patch
        .withObject("/metadata/annotations")
        .put(
            ZoorikPool.APPS,
            Records.tree(
                    Stream.concat(pool.apps().stream(), occupants.appsOn(pool).stream())
                        .distinct()
                        .toList())
                .toString())
        .put(ZoorikPool.PROGRESS, progress.at(Integer.MAX_VALUE, now).text());
    return Finding.needed(
        Change.update(
            pool.toString(),
            List.of(FieldChange.of("spec.replicas", pool.object().replicas(), 0)),
            () -> api.patch(pool.object(), patch.toString())));
  }

  private Finding.Needed emptyAndDelete(ZoorikPool pool, Occupants occupants) {
    return Finding.needed(
        Stream.concat(
                pool.isEmptied()
                    ? Stream.empty()
                    : empty(pool, progress(pool, occupants), occupants).changes().stream(),
                Stream.of(deletion(pool)))
            .toList());
  }

  private Change deletion(ZoorikPool pool) {
    return Change.delete(pool.toString(), () -> api.delete(pool.object()));
  }

  private Change restart(ApiObject deployment, String stamp) {
    ObjectNode patch = Yaml.JSON.createObjectNode();
    patch.withObject("/spec/template/metadata/annotations").put(RESTARTED_AT, stamp);
    return new Change(
        Change.Action.RESTART,
        deployment.toString(),
        List.of(FieldChange.set("cause", "all its ready pods are on Zoorik's pools")),
        () -> api.patch(deployment, patch.toString()));
  }

  private static String restartedAt(ApiObject deployment) {
    return deployment.at("/spec/template/metadata/annotations").path(RESTARTED_AT).asText();
  }

  /** The pods that it has yet to start or to retire. */
  private static int unrolled(ApiObject deployment) {
    JsonNode status = deployment.at("/status");
    if (status.path("observedGeneration").asLong()
        < deployment.at("/metadata/generation").asLong()) {
      return 2 * deployment.replicas() + 1;
    }
    return Math.max(0, status.path("replicas").asInt() - status.path("updatedReplicas").asInt())
        + Math.max(0, deployment.replicas() - status.path("availableReplicas").asInt());
  }

  private static Finding.Waiting waiting(ZoorikPool pool, String state) {
    return Finding.waiting("Draining Zoorik's %s: %s.".formatted(pool, state)).after(POLL);
  }
}
