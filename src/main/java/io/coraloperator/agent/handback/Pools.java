package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Karpenter's NodePools, some of which may be Zoorik's own, and the node class that Zoorik made.
 */
final class Pools {
  private static final String OWNED_BY = Records.PREFIX + "owned-by";
  private static final String BASE_CLASS = "zoorik-base";

  static final String KARPENTER = "karpenter.sh";
  static final String POOL_LABEL = KARPENTER + "/nodepool";

  final List<ZoorikPool> zooriks;
  private final ObjectApi api;
  private final List<ApiObject> others;
  private final Map<String, List<ApiObject>> nodes = new HashMap<>();

  Pools(ObjectApi api) {
    this.api = api;
    List<ApiObject> pools = api.list(KARPENTER, "NodePool", _ -> true);
    zooriks = pools.stream().filter(Pools::isZooriks).map(ZoorikPool::new).toList();
    others = pools.stream().filter(pool -> !isZooriks(pool)).toList();
  }

  private static boolean isZooriks(ApiObject pool) {
    return pool.label(OWNED_BY).equals("rebalancing");
  }

  /** Whether the node is in one of Zoorik's pools. */
  boolean holds(ApiObject node) {
    return zooriks.stream().anyMatch(pool -> pool.name().equals(node.label(POOL_LABEL)));
  }

  List<ApiObject> nodesOf(ZoorikPool pool) {
    return nodes.computeIfAbsent(
        pool.name(), name -> api.list(Kind.NODE, "", POOL_LABEL + "=" + name, _ -> true));
  }

  /** For once Zoorik's pools have gone. */
  Finding baseClass() {
    var undo = new Undo(api);
    Stream.of(
            api.discover("karpenter.azure.com", "AKSNodeClass"),
            api.discover("karpenter.k8s.aws", "EC2NodeClass"))
        .flatMap(Optional::stream)
        .flatMap(kind -> api.get(kind, "", BASE_CLASS).stream())
        .filter(nodeClass -> nodeClass.label(OWNED_BY).equals("onboarding"))
        .forEach(nodeClass -> deleteIfUnused(nodeClass, undo));
    return undo.finding();
  }

  private void deleteIfUnused(ApiObject nodeClass, Undo undo) {
    List<String> users =
        others.stream().filter(pool -> uses(pool, nodeClass)).map(ApiObject::name).toList();
    if (users.isEmpty()) {
      undo.delete(List.of(nodeClass));
    } else {
      undo.note(
          "%s stays, as these NodePools use it: %s."
              .formatted(nodeClass, String.join(", ", users)));
    }
  }

  /** Before Karpenter 1.0 a reference did not have to name its kind. */
  private static boolean uses(ApiObject pool, ApiObject nodeClass) {
    JsonNode reference = pool.at("/spec/template/spec/nodeClassRef");
    String kind = nodeClass.kind().name();
    return reference.path("name").asText().equals(nodeClass.name())
        && reference.path("kind").asText(kind).equals(kind);
  }
}
