package io.coraloperator.cli.discover;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.api.nodepool.EksPoolOptions;
import io.coraloperator.api.nodepool.NodeTaint;
import io.coraloperator.cloud.addon.JsonBuilder;
import io.coraloperator.cloud.pool.CloudPool;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.cloud.pool.DeclaredTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.survey.FoundPool;
import io.coraloperator.helm.Revision;
import io.coraloperator.yaml.Yaml;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Declares a pool with the sizes, labels and taints that it has, so that adoption changes none. */
record PoolDrafts(Drafts drafts, List<Revision> releases) {
  void add(FoundPool pool) {
    Optional<DeclaredSizes> sizes = sizes(pool);
    Optional<String> obstacle =
        pool.obstacle()
            .or(
                () ->
                    Optional.of(
                            "an autoscaler scales it, and no Helm release shows between which bounds")
                        .filter(_ -> sizes.isEmpty()));
    if (obstacle.isPresent()) {
      drafts.gap("the pool %s is left out, since %s.".formatted(pool.name(), obstacle.get()));
      return;
    }
    var spec = new JsonBuilder().set("name", pool.name());
    DeclaredSizes declared = sizes.orElseThrow();
    spec.set(declared.autoscaled() ? "autoscaling.minimum" : "size", declared.least())
        .set("autoscaling.maximum", declared.most().orElse(null));
    PoolState state = pool.live().state();
    Map<String, String> labels = new TreeMap<>(state.labels());
    labels.keySet().removeIf(pool.cloud()::reserves);
    List<NodeTaint> taints =
        state.taints().stream()
            .filter(taint -> !pool.cloud().reserves(taint.key()))
            .sorted(Comparator.comparing(NodeTaint::toString))
            .toList();
    spec.set("labels", labels.isEmpty() ? null : labels)
        .set("taints", taints.isEmpty() ? null : taints);
    Map<String, String> tags = DeclaredTags.recordedIn(state.tags());
    spec.set("tags", tags.isEmpty() ? null : tags);
    spec.node().setAll(Yaml.JSON.<ObjectNode>valueToTree(pool.machines()));
    Optional.ofNullable(pool.machines().eks())
        .map(EksPoolOptions::nodeRoleArn)
        .ifPresent(drafts.roles::add);
    drafts.addPart(CoralNodePool.class, pool.name(), spec, Optional.empty());
  }

  /** A minimum that Coral has lowered is declared as it was before. */
  private Optional<DeclaredSizes> sizes(FoundPool pool) {
    PoolState state = pool.live().state();
    Optional<DeclaredSizes> recorded =
        DeclaredSizes.recordedIn(state.tags())
            .filter(sizes -> sizes.least() >= 0 && sizes.most().orElse(0) >= 0);
    if (recorded.isPresent() || pool.scaledFromInside()) {
      return recorded.or(() -> autoscalersBounds(pool));
    }
    return Optional.of(
        state
            .scale()
            .bounds()
            .map(
                bounds -> {
                  int least =
                      pool.cloud()
                          .minimumTags()
                          .flatMap(tags -> tags.loweredFrom(state.tags(), bounds.minimum()))
                          .orElse(bounds.minimum());
                  boolean pinned =
                      pool.cloud().limits() == CloudPool.Limits.ALWAYS
                          && bounds.minimum() == bounds.maximum()
                          && least == bounds.minimum();
                  return new DeclaredSizes(
                      least, Optional.of(bounds.maximum()).filter(_ -> !pinned));
                })
            .orElse(new DeclaredSizes(state.scale().size(), Optional.empty())));
  }

  private Optional<DeclaredSizes> autoscalersBounds(FoundPool pool) {
    return releases.stream()
        .flatMap(release -> release.values().tree().path("autoscalingGroups").valueStream())
        .filter(group -> group.path("name").asText().equals(pool.live().id()))
        .map(
            group ->
                new DeclaredSizes(
                    group.path("minSize").asInt(), Optional.of(group.path("maxSize").asInt())))
        .findFirst();
  }
}
