package io.coraloperator.fleet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ClaimRecord.State;
import io.coraloperator.api.Managed;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.claims.Claimant;
import io.coraloperator.claims.Claimant.Trait;
import io.coraloperator.claims.ClusterKey;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.claim.ClaimSubject;
import io.coraloperator.operator.watch.ResourceCache;
import io.coraloperator.plan.Lazy;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the resources that declare the same thing as one, and reads each as a {@link Claimant}. */
final class ClaimantLookup<R extends Managed> implements ClaimSubject {
  /**
   * One that has had no reconcile by then is in no running operator's shard, and is not waited for.
   */
  private static final Duration LONGEST_UNSEEN = Duration.ofMinutes(1);

  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

  /** When one version of a resource was first noticed. */
  private static final Cache<String, Instant> NOTICED =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).maximumSize(20_000).build();

  private final R resource;
  private final ClaimRules<R> rules;
  private final Lazy<ClusterConnection> connection;
  private final Fleet fleet;
  private final ResourceCache<R> cache;
  private final Function<CoralCluster, List<R>> declaredOn;
  private final ReconcileContext context;
  private boolean proved;

  /** {@code declaredOn} gives the resources of one CoralCluster that declare the thing. */
  ClaimantLookup(
      R resource,
      ClaimRules<R> rules,
      Lazy<ClusterConnection> connection,
      Fleet fleet,
      ResourceCache<R> cache,
      Function<CoralCluster, List<R>> declaredOn,
      ReconcileContext context) {
    this.resource = resource;
    this.rules = rules;
    this.connection = connection;
    this.fleet = fleet;
    this.cache = cache;
    this.declaredOn = declaredOn;
    this.context = context;
  }

  @Override
  public Claimant self() {
    return claimant(resource, connection.known());
  }

  @Override
  public List<Claimant> others(Managed latest) {
    cache.awaitVersionOf(latest);
    Claimant self = self();
    String claimed = resource.claimed();
    Map<String, R> found = new TreeMap<>();
    Stream.of(
            Stream.concat(
                    fleet.clusterOf(resource).stream(),
                    fleet.matching(self.cluster(), self.endpoint(), context).stream())
                .flatMap(cluster -> declaredOn.apply(cluster).stream()),
            self.cluster().uid().stream()
                .flatMap(uid -> cache.find(context, CacheKeys.onCluster(uid, claimed)).stream()),
            self.state().holds() || (self.is(Trait.FINALIZER) && !resource.leaving())
                ? Stream.<R>empty()
                : cache.peek(CacheKeys.unrecorded(claimed)).stream(),
            resource.leaving()
                ? cache.peek(CacheKeys.unplaced(claimed)).stream()
                : Stream.<R>empty())
        .flatMap(stream -> stream)
        .forEach(other -> found.put(other.qualifiedName(), other));
    found.remove(resource.qualifiedName());
    return found.values().stream()
        .filter(other -> !other.leaving() || other.hasFinalizer(other.finalizer()))
        .map(other -> claimant(other, Optional.empty()))
        .toList();
  }

  @Override
  public void follow(Claimant other) {
    var _ = cache.find(context, CacheKeys.name(other.qualifiedName()));
  }

  @Override
  public boolean allowed() {
    return allowed(resource);
  }

  @Override
  public void reach() {
    ClusterConnection cluster = connection.get();
    if (cluster.resource().getSpec().clusterId().isEmpty()) {
      cluster.target().get();
      if (!self().state().holds()) {
        prove();
      }
    } else if (!cluster.missingFromCloud()) {
      cluster.described().get();
    }
  }

  @Override
  public void prove() {
    if (!proved) {
      rules.proof().run();
      proved = true;
    }
  }

  @Override
  public Optional<String> exclusion() {
    ClusterKey key = self().cluster();
    return rules.family().map(family -> key.id().or(key::uid).orElse("") + " " + family);
  }

  private boolean allowed(R claimant) {
    return fleet.clusterOf(claimant).filter(cluster -> fleet.disallows(cluster, context)).isEmpty();
  }

  private Claimant claimant(R claimant, Optional<ClusterConnection> opened) {
    Optional<CoralCluster> cluster = fleet.clusterOf(claimant);
    Optional<ClaimRecord> record = claimant.claim();
    ClusterKey known = fleet.keyOf(claimant);
    var key =
        new ClusterKey(known.id(), opened.flatMap(ClusterConnection::reachedUid).or(known::uid));
    State state = claimant.claimState();
    if (!allowed(claimant) || record.filter(kept -> isElsewhere(kept, key)).isPresent()) {
      state = State.NONE;
    } else if (state == State.OFFERED && !claimant.leaving()) {
      // The hand-over was called off, and a successor may have taken the offer meanwhile.
      state = State.STANDBY;
    }
    Instant created = Instant.parse(claimant.getMetadata().getCreationTimestamp());
    return new Claimant(
        claimant.getMetadata().getNamespace(),
        claimant.getMetadata().getName(),
        created,
        key,
        opened
            .flatMap(ClusterConnection::reachedEndpoint)
            .or(() -> cluster.map(found -> found.lastStatus().endpoint())),
        rules.variant().apply(claimant),
        state,
        state == State.NONE
            ? context.now()
            : record.map(ClaimRecord::since).map(Instant::parse).orElse(created),
        record.map(ClaimRecord::refusedSince).map(Instant::parse),
        traits(claimant, key));
  }

  /** A claim on one cluster says nothing of another, to which the resource now leads. */
  private static boolean isElsewhere(ClaimRecord kept, ClusterKey key) {
    ClusterKey claimed = Fleet.keyIn(kept);
    return !claimed.equals(key) && !claimed.matches(key) && claimed.isKnown();
  }

  private Set<Trait> traits(R claimant, ClusterKey key) {
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    if (claimant.hasFinalizer(claimant.finalizer())) {
      traits.add(Trait.FINALIZER);
    }
    if (claimant.leaving()) {
      traits.add(Trait.LEAVING);
    }
    if (fleet.controls(claimant).frozen()) {
      traits.add(Trait.FROZEN);
    }
    if (key.id().isPresent() && rules.usesCloud().test(claimant)) {
      traits.add(Trait.USES_CLOUD);
    }
    if (isUnseen(claimant) && allowed(claimant)) {
      traits.add(Trait.UNSEEN);
    }
    if (isUnproven(claimant) && allowed(claimant)) {
      traits.add(Trait.UNPROVEN);
    }
    if (claimant.claimState() == State.STANDBY
        && resource.leaving()
        && !fleet.controls(resource).frozen()
        && unchangedFor(LONGEST_SILENCE, resource.getMetadata().getUid(), claimant)) {
      traits.add(Trait.SILENT);
    }
    return traits;
  }

  private boolean isUnproven(R claimant) {
    return claimant.hasFinalizer(claimant.finalizer())
        && claimant
            .claim()
            .map(claim -> claim.state() == State.UNPROVEN)
            .orElse(
                claimant.getMetadata().getNamespace().equals(resource.getMetadata().getNamespace())
                    && !claimant.claimState().holds());
  }

  private boolean isUnseen(Managed claimant) {
    return claimant.claim().isEmpty()
        && !claimant.claimState().holds()
        && !unchangedFor(LONGEST_UNSEEN, "", claimant);
  }

  private boolean unchangedFor(Duration time, String watcher, Managed claimant) {
    var metadata = claimant.getMetadata();
    return !NOTICED
        .get(
            String.join(" ", watcher, metadata.getUid(), metadata.getResourceVersion()),
            _ -> context.now())
        .plus(time)
        .isAfter(context.now());
  }
}
