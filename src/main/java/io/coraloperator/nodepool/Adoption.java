package io.coraloperator.nodepool;

import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.LivePool;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Adoption takes nothing away: what a pool has must be declared before the first write. */
final class Adoption {
  private Adoption() {}

  /** An explicit empty map or list asks for the removal, and so counts as declared. */
  static void requireDeclared(NodePoolSpec spec, CloudPool cloud, LivePool pool) {
    Map<String, String> labels = spec.labels();
    Stream<String> lostLabels =
        pool.state().labels().entrySet().stream()
            .filter(label -> !cloud.reserves(label.getKey()))
            .filter(
                label ->
                    labels == null || !(labels.isEmpty() || labels.containsKey(label.getKey())))
            .map(label -> "label %s=%s".formatted(label.getKey(), label.getValue()));
    List<NodeTaint> taints = spec.taints();
    Stream<String> lostTaints =
        pool.state().taints().stream()
            .filter(taint -> !cloud.reserves(taint.key()))
            .filter(taint -> taints == null || !(taints.isEmpty() || hasLike(taints, taint)))
            .map(taint -> "taint " + taint);
    List<String> lost =
        Stream.of(lostLabels, lostTaints, pool.undeclared().stream())
            .flatMap(values -> values)
            .sorted()
            .toList();
    if (!lost.isEmpty()) {
      throw new Problem(
          Reason.UNDECLARED_VALUES,
          "%s has values that the manifest does not declare: %s. Declare them to take the pool over. To remove all its labels or taints instead, set spec.labels to {} or spec.taints to []."
              .formatted(cloud.title(), String.join(", ", lost)));
    }
  }

  private static boolean hasLike(List<NodeTaint> taints, NodeTaint live) {
    return taints.stream()
        .anyMatch(taint -> taint.key().equals(live.key()) && taint.effect() == live.effect());
  }
}
