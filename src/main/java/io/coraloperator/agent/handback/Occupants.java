package io.coraloperator.agent.handback;

import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The pods that have to move off Zoorik's pools, at one moment. */
final class Occupants {
  private final ObjectApi api;
  private final Pools pools;
  private final Map<String, List<ApiObject>> byPool = new HashMap<>();
  private final Map<App, App> tops = new HashMap<>();

  Occupants(ObjectApi api, Pools pools) {
    this.api = api;
    this.pools = pools;
  }

  static boolean isLive(ApiObject pod) {
    return pod.deletedAt().isEmpty()
        && !Set.of("Succeeded", "Failed").contains(pod.at("/status/phase").asText());
  }

  List<ApiObject> of(ZoorikPool pool) {
    return byPool.computeIfAbsent(
        pool.name(),
        _ ->
            pools.nodesOf(pool).stream()
                .flatMap(
                    node -> api.listWhere(Kind.POD, "", "spec.nodeName=" + node.name()).stream())
                .filter(Occupants::mustMove)
                .toList());
  }

  List<App> appsOn(ZoorikPool pool) {
    return of(pool).stream().flatMap(pod -> appOf(pod).stream()).distinct().toList();
  }

  /**
   * Why the pool may not be emptied: one of its pods would be lost, or could start nowhere else.
   */
  Optional<String> holding(ZoorikPool pool) {
    return of(pool).stream()
        .filter(pod -> !pool.isEmptied() && !isDisposable(pod))
        .flatMap(pod -> tie(pod).map(why -> pod + " " + why).stream())
        .findFirst();
  }

  /**
   * The Deployments that an eviction would leave with no ready pod, and that can start a second one
   * first.
   */
  List<ApiObject> confinedDeployments(ZoorikPool pool) {
    return appsOn(pool).stream()
        .filter(app -> app.kind().equals("Deployment"))
        .flatMap(
            app ->
                app
                    .find(api)
                    .filter(deployment -> isConfined(app, deployment) && canSurge(deployment))
                    .stream())
        .toList();
  }

  private boolean isConfined(App app, ApiObject deployment) {
    long here =
        pools.zooriks.stream()
            .flatMap(pool -> of(pool).stream())
            .filter(pod -> pod.is("Ready") && appOf(pod).equals(Optional.of(app)))
            .count();
    return here > 0 && here >= deployment.at("/status/readyReplicas").asInt();
  }

  private boolean canSurge(ApiObject deployment) {
    return !deployment.at("/spec/paused").asBoolean()
        && !deployment.at("/spec/strategy/type").asText().equals("Recreate")
        && new Volumes(api, deployment.namespace(), deployment.at("/spec/template/spec"))
            .canBeShared();
  }

  private Optional<String> tie(ApiObject pod) {
    return App.controlling(pod).isEmpty()
        ? Optional.of("has no controller to make it again")
        : new Volumes(api, pod.namespace(), pod.at("/spec")).tie(node -> !pools.holds(node));
  }

  private Optional<App> appOf(ApiObject pod) {
    return App.controlling(pod).map(owner -> tops.computeIfAbsent(owner, _ -> owner.top(api)));
  }

  private static boolean mustMove(ApiObject pod) {
    return isLive(pod)
        && pod.annotation("kubernetes.io/config.mirror").isEmpty()
        && !Set.of(VendorNames.AGENT, VendorNames.NODE_DAEMON).contains(pod.namespace())
        && App.controlling(pod)
            .filter(owner -> Set.of("DaemonSet", "Node").contains(owner.kind()))
            .isEmpty();
  }

  private static boolean isDisposable(ApiObject pod) {
    return pod.label(Records.PREFIX + "disposable").equals("true")
        || Stream.of(
                Records.PREFIX + "disposable", "cluster-autoscaler.kubernetes.io/safe-to-evict")
            .anyMatch(key -> pod.annotation(key).equals(Optional.of("true")));
  }
}
