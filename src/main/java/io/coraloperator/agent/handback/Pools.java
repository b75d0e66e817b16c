package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Karpenter's NodePools, some of which may be Zoorik's own, and the node class that Zoorik made.
 */
final class Pools {
  private static final String OWNED_BY = Records.PREFIX + "owned-by";
  private static final String BASE_CLASS = "zoorik-base";

  private final ObjectApi api;
  private final List<ApiObject> pools;
  private final List<String> zooriks;

  Pools(ObjectApi api) {
    this.api = api;
    pools = api.list("karpenter.sh", "NodePool", _ -> true);
    zooriks =
        pools.stream()
            .filter(pool -> pool.label(OWNED_BY).equals("rebalancing"))
            .map(ApiObject::name)
            .toList();
  }

  /** Whether the node is in one of Zoorik's pools. */
  boolean holds(ApiObject node) {
    return zooriks.contains(node.label("karpenter.sh/nodepool"));
  }

  /** Moving workloads off their nodes is for a person to start and watch. */
  void requireDrained() {
    if (!zooriks.isEmpty()) {
      throw new Problem(
          Reason.POOLS_IN_USE,
          "Zoorik's Karpenter NodePools still exist: %s. Their node class, Coral's CRDs and the release stay until they are gone. Drain and delete them by running `zoorikctl cluster disconnect` against this cluster; the operator then finishes by itself."
              .formatted(String.join(", ", zooriks)));
    }
  }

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
        pools.stream().filter(pool -> uses(pool, nodeClass)).map(ApiObject::name).toList();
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
