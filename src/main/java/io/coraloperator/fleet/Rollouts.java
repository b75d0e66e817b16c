package io.coraloperator.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.api.Digests;
import io.coraloperator.api.Managed;
import io.coraloperator.api.NameRef;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.StatusCondition;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.api.rollout.RolloutSpec;
import io.coraloperator.api.rollout.RolloutStatus;
import io.coraloperator.api.rollout.Wave;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.gate.RolloutView;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.watch.ResourceCache;
import io.coraloperator.operator.watch.Watches;
import io.coraloperator.plan.Reason;
import io.coraloperator.waves.Admission;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The management cluster's CoralRollouts, as their members see them. */
@Singleton
public final class Rollouts {
  private final Fleet fleet;
  private final ResourceCache<CoralRollout> cache;

  Rollouts(Fleet fleet, Watches watches) {
    this.fleet = fleet;
    cache = watches.cache(CoralRollout.class, rollout -> List.of(rollout.qualifiedName()));
    // A fleet's members are woken by what concerns each, and not by every write of status.
    watches.signal(cache, Rollouts::signals);
    watches.signal(fleet.clusters, cluster -> Map.of(approvalsOf(cluster), cluster.approvals()));
  }

  /** The name of the rollout that a resource is in. A waiting change stays with its own. */
  static Optional<String> nameFor(Managed resource, CoralCluster cluster) {
    return resource
        .rollout()
        .filter(
            record ->
                record.state() == RolloutRecord.State.WAITING
                    && record.change() != null
                    && record.change().wave() != null)
        .map(RolloutRecord::name)
        .or(() -> Optional.ofNullable(cluster.getSpec().rolloutRef()).map(NameRef::name));
  }

  public Optional<RolloutView> viewOf(Managed resource, ReconcileContext context) {
    // With its cluster gone, an add-on or pool can do nothing, and keeps its record.
    Optional<CoralCluster> cluster = fleet.clusterOf(resource);
    return cluster
        .map(found -> nameFor(resource, found))
        .orElseGet(() -> resource.rollout().map(RolloutRecord::name))
        .map(name -> new View(resource, cluster, name, context));
  }

  private static Map<String, Object> signals(CoralRollout rollout) {
    String name = rollout.qualifiedName();
    Map<String, Object> signals =
        new HashMap<>(
            Map.of(
                name + " exists",
                true,
                name + " spec",
                List.of(rollout.getSpec(), refusalOf(rollout))));
    rollout
        .lastStatus()
        .admissions()
        .forEach(admission -> signals.put(name + " admits " + admission, true));
    for (RolloutStatus.Subject subject :
        requireNonNullElse(rollout.lastStatus().subjects(), List.<RolloutStatus.Subject>of())) {
      Optional.ofNullable(subject.haltedBy())
          .ifPresent(changes -> signals.put(name + " halts " + subject.name(), changes));
      subject.waves().stream()
          .filter(wave -> wave.holds() != null)
          .forEach(
              wave ->
                  signals.put(
                      name + " holds " + subject.name() + " " + wave.name(),
                      requireNonNull(wave.holds())));
    }
    return signals;
  }

  private static Optional<String> refusalOf(CoralRollout rollout) {
    return rollout
        .lastStatus()
        .condition(Conditions.READY)
        .filter(_ -> Reason.INVALID_SPEC.isThatOf(rollout))
        .map(StatusCondition::message);
  }

  private static String approvalsOf(CoralCluster cluster) {
    return cluster.qualifiedName() + " approves";
  }

  private final class View implements RolloutView {
    private final Managed resource;
    private final Optional<CoralCluster> cluster;
    private final String name;
    private final ReconcileContext context;
    private final String subject;

    View(Managed resource, Optional<CoralCluster> cluster, String name, ReconcileContext context) {
      this.resource = resource;
      this.cluster = cluster;
      this.name = name;
      this.context = context;
      this.subject = resource.gated().orElseThrow().subject();
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public Optional<RolloutSpec> spec() {
      boolean atRest =
          resource
              .rollout()
              .filter(record -> record.state() == RolloutRecord.State.DONE)
              .isPresent();
      return read(atRest ? "exists" : "spec").map(CoralRollout::getSpec);
    }

    @Override
    public Optional<Wave> wave(Optional<String> kept) {
      return spec()
          .flatMap(
              spec -> cluster.map(found -> spec.waveOf(kept, found.getMetadata().getLabels())));
    }

    @Override
    public Optional<String> refusal() {
      return read("spec").flatMap(Rollouts::refusalOf);
    }

    @Override
    public boolean admits(String change) {
      cluster.ifPresent(found -> context.dependOn(fleet.clusters.topic(approvalsOf(found))));
      return fleet
              .clusterOf(resource)
              .filter(found -> found.approvals().contains(change))
              .isPresent()
          || lists(Admission.of(resource.getMetadata().getUid(), change));
    }

    @Override
    public boolean admitsRevert(String change) {
      return lists(Admission.of(resource.getMetadata().getUid(), change).asRevert());
    }

    @Override
    public boolean halts(Digests inputs) {
      return subject("halts " + subject).map(RolloutStatus.Subject::haltedBy).stream()
          .flatMap(List::stream)
          .map(Digests::parse)
          .anyMatch(inputs::includes);
    }

    /** Status lists only a few holds, and another change of the wave is likely to have the same. */
    @Override
    public Optional<RolloutStatus.Hold> hold(String wave, String change) {

      List<RolloutStatus.Hold> holds =
          subject("holds " + subject + " " + wave).stream()
              .flatMap(found -> found.waves().stream())
              .filter(found -> found.name().equals(wave))
              .flatMap(found -> Stream.ofNullable(found.holds()))
              .flatMap(List::stream)
              .toList();
      return holds.stream()
          .filter(hold -> hold.change().equals(change))
          .findFirst()
          .or(
              () ->
                  holds.stream().findFirst().filter(_ -> holds.size() >= RolloutStatus.MOST_NAMED));
    }

    /** A suspension holds at once, before the rollout has taken its admissions back. */
    private boolean lists(Admission admission) {
      read("spec");
      return read("admits " + admission)
          .filter(rollout -> !rollout.getSpec().suspend() || admission.isRevert())
          .filter(rollout -> rollout.lastStatus().admissions().contains(admission.toString()))
          .isPresent();
    }

    private Optional<RolloutStatus.Subject> subject(String signal) {
      return read(signal).flatMap(rollout -> rollout.lastStatus().subject(subject));
    }

    @CanIgnoreReturnValue
    private Optional<CoralRollout> read(String signal) {
      String qualified = resource.getMetadata().getNamespace() + "/" + name;
      context.dependOn(cache.topic(qualified + " " + signal));
      return cache.peek(qualified).stream().findFirst();
    }
  }
}
