package io.coraloperator.fleet;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.Lifecycle;
import io.coraloperator.api.Managed;
import io.coraloperator.api.ManagedStatus;
import io.coraloperator.api.RemovalRecord;
import io.coraloperator.claims.AskedRemoval;
import io.coraloperator.claims.ClusterKey;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.removal.Bursts;
import io.coraloperator.operator.removal.RemovalLog;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The removals that could make a burst with one resource's: those that wait are in the caches, and
 * those that have started are in the {@link RemovalLog}.
 */
record OtherRemovals(Managed resource, Fleet fleet, RemovalLog log, ReconcileContext context)
    implements Bursts {
  @Override
  public boolean includes(AskedRemoval removal) {
    // In this order, one that starts meanwhile is seen in one place or the other.
    return counted(
            fleet.caches().flatMap(all -> all.find(context, CacheKeys.REMOVING).stream()), removal)
        || counted(leavingHolders().filter(other -> fleet.controls(other).frozen()), removal)
        || log.hasBurstWith(
            of(resource, removal), resource.getMetadata().getNamespace(), account());
  }

  @Override
  public boolean mayInclude(AskedRemoval removal) {
    return counted(leavingHolders().filter(OtherRemovals::isUndecided), removal);
  }

  private Stream<Managed> leavingHolders() {
    return fleet
        .caches()
        .<Managed>flatMap(all -> all.peek(CacheKeys.LEAVING).stream())
        .filter(Managed::holdsClaim);
  }

  /** Clusters of which nothing is known are told apart by their resources. */
  private AskedRemoval of(Managed leaving, AskedRemoval removal) {
    return removal.cluster().isKnown()
        ? removal
        : new AskedRemoval(
            new ClusterKey(
                Optional.empty(),
                Optional.of(
                    fleet
                        .clusterOf(leaving)
                        .map(Managed::qualifiedName)
                        .orElse(leaving.qualifiedName()))),
            removal.at());
  }

  @Override
  public void noteStart(AskedRemoval removal) {
    log.add(of(resource, removal), resource.getMetadata().getNamespace(), account());
  }

  @Override
  public Optional<String> account() {
    return accountOf(resource);
  }

  private boolean counted(Stream<? extends Managed> others, AskedRemoval removal) {
    Optional<String> account = account();
    String namespace = resource.getMetadata().getNamespace();
    return others
        .filter(other -> !other.getMetadata().getUid().equals(resource.getMetadata().getUid()))
        .filter(other -> !other.removalConfirmed())
        .filter(other -> other.getSpec().deletionPolicy() == Lifecycle.DeletionPolicy.DELETE)
        .filter(other -> other.claimState() != ClaimRecord.State.OFFERED)
        .filter(
            other ->
                other.getMetadata().getNamespace().equals(namespace)
                    || (account.isPresent() && account.equals(accountOf(other))))
        .filter(other -> !fleet.clusterOf(other).map(Managed::qualifiedName).equals(ownCluster()))
        .anyMatch(
            other ->
                of(resource, removal)
                    .burstsWith(of(other, new AskedRemoval(fleet.keyOf(other), askedAt(other)))));
  }

  private Optional<String> ownCluster() {
    return fleet.clusterOf(resource).map(Managed::qualifiedName);
  }

  private Optional<String> accountOf(Managed user) {
    return fleet.clusterOf(user).flatMap(cluster -> fleet.accountInUse(cluster, context));
  }

  private static boolean isUndecided(Managed other) {
    ManagedStatus status = other.getStatus();
    return status == null
        || other
            .removal()
            .map(
                removal ->
                    removal.state() == RemovalRecord.State.UNDECIDED
                        || (removal.state() == RemovalRecord.State.INACTIVE && other.hasNewSpec()))
            .orElse(true);
  }

  private Instant askedAt(Managed other) {
    return other
        .removal()
        .map(RemovalRecord::askedAt)
        .or(() -> Optional.ofNullable(other.getMetadata().getDeletionTimestamp()))
        .map(Instant::parse)
        .orElseGet(() -> context.now());
  }
}
