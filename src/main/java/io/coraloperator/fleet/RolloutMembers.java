package io.coraloperator.fleet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.coraloperator.api.Gated;
import io.coraloperator.api.Managed;
import io.coraloperator.api.NameRef;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.api.ValuesSource;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.operator.Controls;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.watch.Watches;
import io.coraloperator.plan.Reason;
import io.coraloperator.waves.Member;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The members of a CoralRollout, as the rollout sees them. */
@Singleton
public final class RolloutMembers {
  /**
   * What a decision is made from.
   *
   * @param matched the waves that have a cluster
   */
  public record Found(List<Member> members, Set<String> matched) {}

  private final Fleet fleet;
  private final Watches watches;

  RolloutMembers(Fleet fleet, Watches watches) {
    this.fleet = fleet;
    this.watches = watches;
  }

  /** All that a rollout decides from. */
  static Map<String, Object> signals(Managed resource) {
    return Map.of(
        membersIn(resource),
        List.of(
            resource.getMetadata().getGeneration(),
            resource.getMetadata().getLabels(),
            resource.rollout(),
            resource.rollout().flatMap(_ -> ready(resource)),
            Reason.NO_SHARD.isThatOf(resource)));
  }

  /** The rollout is woken when any of this changes. */
  public Found of(CoralRollout rollout, ReconcileContext context) {
    String namespace = rollout.getMetadata().getNamespace();
    String name = rollout.getMetadata().getName();
    fleet.caches().forEach(cache -> context.dependOn(cache.topic(membersIn(rollout))));

    Set<String> matched =
        fleet.clusters.inNamespace(namespace).stream()
            .filter(cluster -> new NameRef(name).equals(cluster.getSpec().rolloutRef()))
            .map(cluster -> waveOf(cluster, rollout))
            .collect(toSet());
    Map<List<Object>, String> versions = new HashMap<>();
    Function<ValuesSource, String> versionOf =
        source ->
            versions.computeIfAbsent(
                List.of(source.kind(), source.name()),
                _ ->
                    watches
                        .versionOf(source.kind().type(), namespace, source.name(), context)
                        .orElse(""));

    List<Member> members = new ArrayList<>();
    fleet
        .caches()
        .<Managed>flatMap(cache -> cache.inNamespace(namespace).stream())
        .filter(resource -> !resource.leaving())
        .forEach(
            resource ->
                fleet
                    .clusterOf(resource)
                    .filter(
                        cluster -> Rollouts.nameFor(resource, cluster).equals(Optional.of(name)))
                    .ifPresent(
                        cluster -> members.add(member(resource, cluster, rollout, versionOf))));
    return new Found(members, matched);
  }

  private Member member(
      Managed resource,
      CoralCluster cluster,
      CoralRollout rollout,
      Function<ValuesSource, String> versionOf) {
    Gated gated = resource.gated().orElseThrow();
    Optional<RolloutRecord> record =
        resource.rollout().filter(found -> found.name().equals(rollout.getMetadata().getName()));
    boolean current =
        record
            .map(RolloutRecord::inputs)
            .filter(
                inputs ->
                    inputs.generation() == resource.getMetadata().getGeneration()
                        && gated.sources().stream()
                            .map(versionOf)
                            .toList()
                            .equals(requireNonNullElse(inputs.sources(), List.of())))
            .isPresent();
    String wave =
        rollout
            .getSpec()
            .waveOf(record.flatMap(RolloutRecord::keptWave), cluster.getMetadata().getLabels())
            .name();

    Controls controls = fleet.controls(resource);
    // One that cannot even read its inputs would otherwise hold up the fleet for as long as that
    // lasts.
    boolean stuck =
        !resource.hasNewSpec()
            && record
                .filter(
                    found -> found.inputs().generation() == resource.getMetadata().getGeneration())
                .isEmpty()
            && Optional.ofNullable(resource.getStatus())
                .flatMap(status -> status.condition("Stalled"))
                .filter(StatusCondition::holds)
                .isPresent();
    boolean noShard = Reason.NO_SHARD.isThatOf(cluster);
    String cause =
        controls.suspended()
            ? "Suspended"
            : controls.frozen() ? "In Plan mode" : noShard ? "NoShard" : ready(resource).orElse("");
    return new Member(
        resource.getMetadata().getUid(),
        resource.getKind() + " " + resource.getMetadata().getName(),
        cluster.getMetadata().getName(),
        gated.subject(),
        wave,
        controls.frozen() || noShard || stuck,
        current,
        record,
        cause);
  }

  private static Optional<String> ready(Managed resource) {
    return Optional.ofNullable(resource.getStatus())
        .flatMap(status -> status.condition(Conditions.READY))
        .map(ready -> ready.reason() + ": " + ready.message());
  }

  private static String waveOf(CoralCluster cluster, CoralRollout rollout) {
    return rollout.getSpec().waveOf(cluster.getMetadata().getLabels()).name();
  }

  private static String membersIn(HasMetadata object) {
    return "members in " + object.getMetadata().getNamespace();
  }
}
