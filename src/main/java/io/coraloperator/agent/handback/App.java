package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.kube.ObjectId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a pod belongs to, in the form in which zoorikctl records it on a pool, so that either tool
 * can finish the other's drain.
 */
record App(String kind, String apiVersion, String namespace, String name, String uid) {
  private static final Set<String> REPLICATED =
      Set.of("Deployment", "ReplicaSet", "StatefulSet", "ReplicationController", "Rollout");

  static App of(JsonNode reference, String namespace) {
    return new App(
        reference.path("kind").asText(),
        reference.path("apiVersion").asText(),
        namespace,
        reference.path("name").asText(),
        reference.path("uid").asText());
  }

  static Optional<App> controlling(ApiObject object) {
    return object
        .at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("controller").asBoolean())
        .findFirst()
        .map(owner -> of(owner, object.namespace()));
  }

  /** A ReplicaSet stands for its Deployment or Argo Rollout, if it has one. */
  App top(ObjectApi api) {
    return kind.equals("ReplicaSet")
        ? find(api)
            .flatMap(App::controlling)
            .filter(owner -> Set.of("Deployment", "Rollout").contains(owner.kind))
            .orElse(this)
        : this;
  }

  /** Empty once it is gone, or its kind is no longer served. */
  Optional<ApiObject> find(ObjectApi api) {
    return api.named(new ObjectId(apiVersion, kind, namespace, name))
        .filter(found -> found.uid().equals(uid));
  }

  /** How many pods it still lacks. */
  int missing(ObjectApi api) {
    return find(api)
        .map(
            found -> {
              if (REPLICATED.contains(kind)) {
                return Math.max(
                    0,
                    found.at("/spec/replicas").asInt(1)
                        - found.at("/status/readyReplicas").asInt());
              }
              if (kind.equals("Job")) {
                return found.at("/status/ready").asInt() > 0
                        || found.is("Complete")
                        || found.is("Failed")
                    ? 0
                    : 1;
              }
              List<ApiObject> pods = pods(api);
              return pods.isEmpty()
                  ? 1
                  : (int) pods.stream().filter(pod -> !pod.is("Ready")).count();
            })
        .orElse(0);
  }

  /** Those that have not ended. */
  List<ApiObject> pods(ObjectApi api) {
    Map<App, App> tops = new HashMap<>();
    return api.list(
        Kind.POD,
        namespace,
        "",
        pod ->
            Occupants.isLive(pod)
                && controlling(pod)
                    .filter(
                        owner ->
                            owner.name.startsWith(name)
                                && tops.computeIfAbsent(owner, _ -> owner.top(api)).uid.equals(uid))
                    .isPresent());
  }

  @Override
  public String toString() {
    return "%s %s/%s".formatted(kind, namespace, name);
  }
}
