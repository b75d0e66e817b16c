package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.Api;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.util.List;

/** The taints, cordons and notes that Coral puts on nodes and workloads. */
final class Marks {
  static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";

  /** On a node, written with the cordon: the drain made it, and may lift it. */
  private static final String CORDONED = Api.GROUP + "/cordoned";

  private static final String PINNED_BY = Records.PREFIX + "do-not-disrupt-by";
  private static final String RESTORE_CLAIM = Records.PREFIX + "restore-claim";
  private static final List<String> NODE_NOTES =
      List.of(
          "evicted-at",
          "eviction-status",
          "cordon-action-id",
          "rebalancing-status",
          "uncordon-after",
          "live-migration",
          "live-migration-key");

  private Marks() {}

  /** The nodes of Zoorik's own pools are left for the drain. */
  static Finding onNodes(ObjectApi api, Pools pools) {
    return new Undo(api)
        .edit(
            api.list(
                Kind.NODE,
                node -> !pools.holds(node) && !new Edit(node, Marks::clearNode).fields().isEmpty()),
            Marks::clearNode)
        .finding();
  }

  static Finding onWorkloads(ObjectApi api) {
    var undo = new Undo(api);
    for (Kind kind : List.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET)) {
      undo.edit(
          api.list(kind, workload -> workload.annotation(RESTORE_CLAIM).isPresent()),
          (_, edit) -> edit.removeAnnotations(RESTORE_CLAIM));
    }
    return undo.finding();
  }

  private static void clearNode(ApiObject node, Edit edit) {
    List<JsonNode> othersTaints =
        node.at("/spec/taints")
            .valueStream()
            .filter(taint -> !taint.path("key").asText().startsWith(Records.PREFIX))
            .toList();
    edit.set(othersTaints.isEmpty() ? null : othersTaints, "spec", "taints");
    if (node.managersOf("/f:spec/f:unschedulable").stream()
        .anyMatch(manager -> manager.startsWith("zoorik-") || manager.equals("zoorikctl"))) {
      edit.remove("spec", "unschedulable");
    }
    uncordon(node, edit);
    unpin(node, edit);
    NODE_NOTES.forEach(note -> edit.removeAnnotations(Records.PREFIX + note));
  }

  /** Closes a node for its drain. Someone else's cordon stays theirs. */
  static void cordon(ApiObject node, Edit edit) {
    if (!node.at("/spec/unschedulable").asBoolean()) {
      edit.set(true, "spec", "unschedulable");
      edit.set("true", "metadata", "annotations", CORDONED);
    }
    unpin(node, edit);
  }

  static void uncordon(ApiObject node, Edit edit) {
    if (node.annotation(CORDONED).isPresent()) {
      edit.remove("spec", "unschedulable");
      edit.removeAnnotations(CORDONED);
    }
  }

  private static void unpin(ApiObject node, Edit edit) {
    if (node.annotation(PINNED_BY).isPresent()) {
      edit.removeAnnotations(PINNED_BY, DO_NOT_DISRUPT);
    }
  }
}
