package io.coraloperator.cloud.aws.pool;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.eks.model.NodeRepairConfig;
import software.amazon.awssdk.services.eks.model.NodegroupUpdateConfig;
import software.amazon.awssdk.services.eks.model.UpdateNodegroupConfigRequest;

/**
 * A change of a node group's settings and tags. EKS has no etags, so a write names only the fields
 * that change, and cannot undo a move that the autoscaler or Coral has made since the read.
 */
record NodeGroupEdit(NodeGroup group, PoolState now, Optional<Boolean> newRepair) {
  /** Gives the update's id, unless only tags change. */
  Optional<String> start(PoolState wanted, Map<String, String> tagsMeanwhile) {
    var request = withChanges(group.configRequest(), wanted);
    if (request.equals(group.configRequest().build())) {
      retag(wanted.tags());
      return Optional.empty();
    }
    retag(tagsMeanwhile);
    return Optional.of(group.update(request));
  }

  private UpdateNodegroupConfigRequest withChanges(
      UpdateNodegroupConfigRequest.Builder request, PoolState wanted) {

    Scale from = now.scale();
    Scale to = wanted.scale();
    if (!from.equals(to)) {
      request.scalingConfig(
          sizes ->
              sizes
                  .desiredSize(ifChanged(from.size(), to.size()))
                  .minSize(ifChanged(from.minimum(), to.minimum()))
                  .maxSize(ifChanged(from.maximum(), to.maximum())));
    }
    if (!now.labels().equals(wanted.labels())) {
      Map<String, String> set = added(now.labels(), wanted.labels());
      List<String> gone = removed(now.labels(), wanted.labels());
      request.labels(
          labels ->
              labels
                  .addOrUpdateLabels(set.isEmpty() ? null : set)
                  .removeLabels(gone.isEmpty() ? null : gone));
    }
    if (!now.taints().equals(wanted.taints())) {
      var set =
          EksPool.taints(wanted.taints().stream().filter(taint -> !now.taints().contains(taint)));
      // A taint whose value changes is updated, and must not be removed as well.
      var gone =
          EksPool.taints(
              now.taints().stream()
                  .filter(
                      old ->
                          wanted.taints().stream()
                              .noneMatch(
                                  taint ->
                                      taint.key().equals(old.key())
                                          && taint.effect() == old.effect())));
      request.taints(
          taints ->
              taints
                  .addOrUpdateTaints(set.isEmpty() ? null : set)
                  .removeTaints(gone.isEmpty() ? null : gone));
    }
    if (wanted.maxSurge() != null && !wanted.maxSurge().equals(now.maxSurge())) {
      request.updateConfig(
          EksPool.surge(wanted.maxSurge())
              .updateStrategy(
                  Optional.ofNullable(group.live().updateConfig())
                      .map(NodegroupUpdateConfig::updateStrategyAsString)
                      .orElse(null))
              .build());
    }
    newRepair.ifPresent(
        enabled ->
            request.nodeRepairConfig(
                requireNonNullElse(
                        group.live().nodeRepairConfig(), NodeRepairConfig.builder().build())
                    .toBuilder()
                    .enabled(enabled)
                    .build()));
    return request.build();
  }

  /** Removals go first, so that no record says "done" while Coral's tags are still there. */
  private void retag(Map<String, String> tags) {
    List<String> gone = removed(now.tags(), tags);
    if (!gone.isEmpty()) {
      group.untag(gone);
    }
    Map<String, String> set = added(now.tags(), tags);
    if (!set.isEmpty()) {
      group.tag(set);
    }
  }

  private static @Nullable Integer ifChanged(@Nullable Integer from, @Nullable Integer to) {
    return Objects.equals(from, to) ? null : to;
  }

  private static Map<String, String> added(Map<String, String> from, Map<String, String> to) {
    Map<String, String> added = new HashMap<>(to);
    added.entrySet().removeAll(from.entrySet());
    return added;
  }

  private static List<String> removed(Map<String, String> from, Map<String, String> to) {
    return from.keySet().stream().filter(key -> !to.containsKey(key)).toList();
  }
}
