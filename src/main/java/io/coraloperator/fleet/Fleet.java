package io.coraloperator.fleet;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Managed;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.claims.ClusterKey;
import io.coraloperator.operator.Controls;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.watch.ResourceCache;
import io.coraloperator.operator.watch.Shards;
import io.coraloperator.operator.watch.Watches;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.ConnectProxy;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The management cluster's accounts and clusters, and who may use what. */
@Singleton
public final class Fleet {
  final ResourceCache<CoralCluster> clusters;
  private final ResourceCache<CoralAccount> accounts;
  private final Optional<ResourceCache<CoralCluster>> shard;
  private final List<ResourceCache<? extends ClusterPart>> parts = new CopyOnWriteArrayList<>();
  private final Watches watches;

  Fleet(Watches watches, Shards shards) {
    this.watches = watches;
    shard = watches.shard(CoralCluster.class, cluster -> List.of(cluster.qualifiedName()));
    accounts =
        watches.cache(CoralAccount.class, account -> List.of(account.getMetadata().getName()));
    clusters = watches.cache(CoralCluster.class, Fleet::keys);
    shards.watchOver(clusters);
    watches.signal(clusters, RolloutMembers::signals);
  }

  private static List<String> keys(CoralCluster cluster) {
    List<String> keys = new ArrayList<>(CacheKeys.of(cluster));
    keys.add(cluster.qualifiedName());
    cluster.getSpec().clusterId().map(ClusterId::key).ifPresent(keys::add);
    if (cluster.claim().map(ClaimRecord::clusterUid).isEmpty()) {
      Optional.ofNullable(cluster.lastStatus().endpoint()).ifPresent(keys::add);
    }
    return keys;
  }

  /** The cluster's account, if it admits this namespace and this cluster. */
  CoralAccount account(CoralCluster cluster, ClusterId id, ReconcileContext context) {
    String name = cluster.getSpec().accountRef().name();
    CoralAccount account =
        accountOf(cluster, context)
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.ACCOUNT_NOT_FOUND,
                        "CoralAccount %s does not exist. Create it, or name another in spec.accountRef."
                            .formatted(name)));
    Optional<String> refusal = refusal(account, cluster, id);
    if (refusal.isPresent()) {
      throw new Problem(Reason.ACCOUNT_NOT_ALLOWED, refusal.get());
    }
    if (account.isMarkedForDeletion() && !context.removing()) {
      throw new Problem(
          Reason.ACCOUNT_NOT_FOUND,
          "CoralAccount %s is being deleted, and serves only removals. Name another in spec.accountRef, or call the deletion off as its status says."
              .formatted(name));
    }
    return account;
  }

  /** Whether the cluster's account exists and does not admit it. */
  boolean disallows(CoralCluster cluster, ReconcileContext context) {
    return cluster
        .getSpec()
        .clusterId()
        .flatMap(
            id -> accountOf(cluster, context).flatMap(account -> refusal(account, cluster, id)))
        .isPresent();
  }

  /**
   * The name of the account through which the cluster acts, even if that has gone. One with no id
   * has none.
   */
  Optional<String> accountInUse(CoralCluster cluster, ReconcileContext context) {
    return cluster
        .getSpec()
        .clusterId()
        .filter(_ -> !disallows(cluster, context))
        .map(_ -> cluster.getSpec().accountRef().name());
  }

  private Optional<CoralAccount> accountOf(CoralCluster cluster, ReconcileContext context) {
    return accounts.find(context, cluster.getSpec().accountRef().name()).stream().findFirst();
  }

  private static Optional<String> refusal(
      CoralAccount account, CoralCluster cluster, ClusterId id) {
    String name = account.getMetadata().getName();
    String namespace = cluster.getMetadata().getNamespace();
    if (!account.getSpec().allowsNamespace(namespace)) {
      return Optional.of(
          "CoralAccount %s does not allow the namespace %s. Its owner can add it to spec.allowedNamespaces."
              .formatted(name, namespace));
    }
    return account.getSpec().allowsCluster(id)
        ? Optional.empty()
        : Optional.of(
            "CoralAccount %s does not allow the cluster %s. Its owner can add it to spec.allowedClusters."
                .formatted(name, id));
  }

  /**
   * The cluster's account, if that admits the cluster. One with no id cannot be on a list of
   * allowed clusters, so it is admitted only where there is no list.
   */
  Optional<CoralAccount> admitting(CoralCluster cluster, ReconcileContext context) {
    return accountOf(cluster, context).filter(account -> AccountUsers.admits(account, cluster));
  }

  Optional<ConnectProxy> proxy(CoralCluster cluster, ReconcileContext context) {
    return admitting(cluster, context)
        .map(CoralAccount::getSpec)
        .flatMap(
            account ->
                Optional.ofNullable(account.apiServerProxy())
                    .map(
                        url ->
                            new ConnectProxy(
                                URI.create(url),
                                Optional.ofNullable(account.apiServerProxySecretRef())
                                    .map(ref -> context.secret(ref.namespace(), ref.name()))
                                    .map(
                                        secret ->
                                            new ConnectProxy.Login(
                                                secret.require("username"),
                                                secret.require("password"))))));
  }

  /**
   * The CoralClusters that stand for the same real cluster as this one. Those of other namespaces
   * count only once they have shown that they reach it.
   */
  public List<CoralCluster> sameCluster(CoralCluster cluster, ReconcileContext context) {
    ClusterKey key = keyOf(cluster);
    return matching(key, Optional.empty(), context).stream()
        .filter(other -> keyOf(other).matches(key) && !disallows(other, context))
        .filter(
            other ->
                other.getMetadata().getNamespace().equals(cluster.getMetadata().getNamespace())
                    || other.lastStatus().kubernetesVersion() != null
                    || other.holdsClaim())
        .toList();
  }

  /** The CoralClusters with this id or UID, or with no known UID and this endpoint. */
  List<CoralCluster> matching(ClusterKey key, Optional<String> endpoint, ReconcileContext context) {
    return Stream.of(
            key.id(), key.uid().map(uid -> CacheKeys.onCluster(uid, CoralCluster.AGENT)), endpoint)
        .flatMap(Optional::stream)
        .flatMap(index -> clusters.find(context, index).stream())
        .distinct()
        .toList();
  }

  /** What status knows of the real cluster on which a resource works. */
  ClusterKey keyOf(Managed resource) {
    Optional<ClusterKey> claimed = resource.claim().map(Fleet::keyIn);
    return clusterOf(resource)
        .map(
            cluster -> {
              Optional<String> id = cluster.getSpec().clusterId().map(ClusterId::key);
              // An add-on can reach the API server before its CoralCluster does.
              Optional<String> ownUid =
                  claimed.filter(key -> key.id().equals(id)).flatMap(ClusterKey::uid);
              return new ClusterKey(
                  id, cluster.claim().map(ClaimRecord::clusterUid).or(() -> ownUid));
            })
        .or(() -> claimed)
        .orElse(new ClusterKey(Optional.empty(), Optional.empty()));
  }

  static ClusterKey keyIn(ClaimRecord claim) {
    return new ClusterKey(
        Optional.ofNullable(claim.clusterId()), Optional.ofNullable(claim.clusterUid()));
  }

  /** The resource itself, or the CoralCluster that it names. Its changes wake nobody. */
  Optional<CoralCluster> clusterOf(Managed resource) {
    return resource instanceof ClusterPart part
        ? clusters.peek(part.clusterName()).stream().findFirst()
        : Optional.of((CoralCluster) resource);
  }

  Controls controls(Managed resource) {
    return new Controls(
        Stream.concat(Stream.of(resource), clusterOf(resource).stream()).distinct().toList());
  }

  /** The caches of the three kinds that manage something. */
  Stream<ResourceCache<? extends Managed>> caches() {
    return Stream.concat(Stream.of(clusters), parts.stream());
  }

  /** The clusters, add-ons and pools of a namespace. */
  public List<Managed> inNamespace(String namespace) {
    return caches().<Managed>flatMap(cache -> cache.inNamespace(namespace).stream()).toList();
  }

  /** Whether this operator runs the cluster, or nobody does. */
  public boolean answersFor(CoralCluster cluster) {
    return Reason.NO_SHARD.isThatOf(cluster)
        || shard.map(own -> !own.peek(cluster.qualifiedName()).isEmpty()).orElse(true);
  }

  /** The add-ons and pools that name a cluster. */
  public List<ClusterPart> partsOf(CoralCluster cluster, ReconcileContext context) {
    return parts.stream()
        .<ClusterPart>flatMap(cache -> cache.find(context, cluster.qualifiedName()).stream())
        .toList();
  }

  <R extends ClusterPart> ResourceCache<R> keep(Class<R> kind) {
    ResourceCache<R> cache = watches.cache(kind, Parts::keys);
    parts.add(cache);
    watches.signal(cache, RolloutMembers::signals);
    return cache;
  }

  Optional<CoralCluster> cluster(ClusterPart part, ReconcileContext context) {
    return clusters.find(context, part.clusterName()).stream().findFirst();
  }

  boolean inShard(CoralCluster cluster, ReconcileContext context) {
    return shard.map(own -> !own.find(context, cluster.qualifiedName()).isEmpty()).orElse(true);
  }
}
