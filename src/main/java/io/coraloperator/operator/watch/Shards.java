package io.coraloperator.operator.watch;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.operator.status.Conditions;
import io.coraloperator.operator.status.Events;
import io.coraloperator.operator.status.ResourceWriter;
import io.coraloperator.operator.status.Telemetry;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.StaleView;
import io.coraloperator.plan.Verdict;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jboss.logging.Logger;

/**
 * This operator's place among the shards. If it is one, it also looks for CoralClusters that no
 * running shard selects, and says so in their status.
 */
@Singleton
public final class Shards {
  private static final Logger LOG = Logger.getLogger(Shards.class);
  private static final Duration EVERY = Duration.ofSeconds(10);
  private static final Verdict NO_SHARD =
      new Verdict(
          Reason.NO_SHARD,
          "No running shard of the operator selects this CoralCluster, so nothing is checked or changed for it, its add-ons or its pools. Give it labels that a release's shard.selector matches, or start that release.");

  /** All that decides which clusters have no shard. The labels are by UID. */
  private record Placement(Set<Shard> shards, Map<String, Map<String, String>> labels) {}

  private final KubernetesClient management;
  private final Events events;
  private final InstantSource clock;
  private final Telemetry telemetry;
  private final Shard own;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().name("shards").factory());
  public final boolean elected;
  public final String leaseName;

  /** The last placement in which every cluster had a shard. It needs no second look. */
  private Optional<Placement> sound = Optional.empty();

  Shards(
      KubernetesClient management,
      Events events,
      Telemetry telemetry,
      Watches watches,
      InstantSource clock,
      @ConfigProperty(name = "coral.leader-election", defaultValue = "false") boolean elected,
      @ConfigProperty(name = "coral.lease-name", defaultValue = "coral-operator")
          String leaseName) {
    this.management = management;
    this.events = events;
    this.clock = clock;
    this.telemetry = telemetry;
    this.own = new Shard(watches.shardSelector.orElse("").strip(), watches.namespaces);
    this.elected = elected;
    this.leaseName = leaseName;
  }

  /** Tells this operator from the other shards. Its replicas share it. */
  public String ownName() {
    return own.selector().isEmpty() ? leaseName : "%s (%s)".formatted(leaseName, own.selector());
  }

  public String holderIdentity() {
    return own.holderIdentity(
        System.getenv().getOrDefault("HOSTNAME", UUID.randomUUID().toString()));
  }

  /** Shards know each other by their Leases, so with no election nothing is looked for. */
  public void watchOver(ResourceCache<CoralCluster> clusters) {
    telemetry.registerClustersWithoutShard(
        () -> watched(clusters).filter(Reason.NO_SHARD::isThatOf).count());
    if (elected && !own.selector().isEmpty()) {
      var _ =
          timer.scheduleWithFixedDelay(
              () -> {
                try {
                  sweep(clusters);
                } catch (RuntimeException e) {
                  LOG.warnf("Could not look for clusters with no shard: %s", e.getMessage());
                }
              },
              EVERY.toSeconds(),
              EVERY.toSeconds(),
              TimeUnit.SECONDS);
    }
  }

  @PreDestroy
  void stop() {
    timer.shutdownNow();
  }

  private void sweep(ResourceCache<CoralCluster> clusters) {
    // These are read first and written only if unchanged, so the lists below hold for them.
    List<CoralCluster> candidates = watched(clusters).filter(it -> !isMarked(it)).toList();
    var placement =
        new Placement(
            running(),
            candidates.stream()
                .map(CoralCluster::getMetadata)
                .collect(toMap(ObjectMeta::getUid, ObjectMeta::getLabels)));
    if (!placement.shards().contains(own) || sound.equals(Optional.of(placement))) {
      return;
    }
    Set<String> selected = placement.shards().stream().flatMap(this::selectedBy).collect(toSet());
    List<CoralCluster> left =
        candidates.stream().filter(it -> !selected.contains(it.getMetadata().getUid())).toList();
    sound = Optional.of(placement).filter(_ -> left.isEmpty());
    left.forEach(this::mark);
  }

  private Stream<CoralCluster> watched(ResourceCache<CoralCluster> clusters) {
    return clusters.all().stream().filter(it -> own.watches(it.getMetadata().getNamespace()));
  }

  private Set<Shard> running() {
    return management
        .leases()
        .inAnyNamespace()
        .withoutField("metadata.namespace", "kube-node-lease")
        .list()
        .getItems()
        .stream()
        .flatMap(lease -> Shard.of(lease, clock.instant()).stream())
        .collect(toSet());
  }

  /** The UIDs of a shard's clusters. The API server says what a selector matches. */
  private Stream<String> selectedBy(Shard shard) {
    var all = management.resources(CoralCluster.class).inAnyNamespace();
    return (shard.selector().isEmpty() ? all : all.withLabelSelector(shard.selector()))
        .list().getItems().stream()
            .map(CoralCluster::getMetadata)
            .filter(cluster -> shard.watches(cluster.getNamespace()))
            .map(ObjectMeta::getUid);
  }

  private static boolean isMarked(CoralCluster cluster) {
    return Reason.NO_SHARD.isThatOf(cluster) && !cluster.hasNewSpec();
  }

  private void mark(CoralCluster cluster) {
    try {
      new ResourceWriter(management, cluster)
          .setConditionsUnlessChanged(
              new Conditions(cluster, new Redactor(), clock.instant())
                  .summarize(NO_SHARD, List.of()));
      events.post(cluster, true, Reason.NO_SHARD.toString(), NO_SHARD.message());
    } catch (StaleView changed) {
      // It was edited, or another shard was first. The next sweep looks again.
    }
  }
}
