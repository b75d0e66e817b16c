package io.coraloperator.cluster;

import io.coraloperator.api.AccountSpec;
import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.ClusterId;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.CoralCluster;
import io.coraloperator.api.Managed;
import io.coraloperator.claims.ClusterKey;
import io.coraloperator.engine.Catalog;
import io.coraloperator.engine.Controls;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Problem;
import io.coraloperator.engine.Reason;
import io.coraloperator.engine.Shards;
import io.coraloperator.engine.Watches;
import io.coraloperator.target.ConnectProxy;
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
  final Catalog<CoralCluster> clusters;
  private final Catalog<CoralAccount> accounts;
  private final Optional<Catalog<CoralCluster>> shard;
  private final List<Catalog<? extends ClusterPart>> parts = new CopyOnWriteArrayList<>();
  private final Watches watches;

  Fleet(Watches watches, Shards shards) {
    this.watches = watches;
    shard = watches.shard(CoralCluster.class, cluster -> List.of(cluster.qualifiedName()));
    accounts =
        watches.catalog(CoralAccount.class, account -> List.of(account.getMetadata().getName()));
    clusters = watches.catalog(CoralCluster.class, Fleet::keys);
    shards.watchOver(clusters);
  }

  private static List<String> keys(CoralCluster cluster) {
    List<String> keys = new ArrayList<>(Keys.of(cluster));
    keys.add(cluster.qualifiedName());
    cluster.getSpec().clusterId().map(ClusterId::key).ifPresent(keys::add);
    if (cluster.claim().map(ClaimRecord::clusterUid).isEmpty()) {
      Optional.ofNullable(cluster.lastStatus().endpoint()).ifPresent(keys::add);
    }
    return keys;
  }

  /** The cluster's account, if it admits this namespace and this cluster. */
  CoralAccount account(CoralCluster cluster, ClusterId id, Pass pass) {
    String name = cluster.getSpec().accountRef().name();
    CoralAccount account =
        accountOf(cluster, pass)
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
    if (account.isMarkedForDeletion() && !pass.removing()) {
      throw new Problem(
          Reason.ACCOUNT_NOT_FOUND,
          "CoralAccount %s is being deleted, and serves only removals. Name another in spec.accountRef, or call the deletion off as its status says."
              .formatted(name));
    }
    return account;
  }

  /** Whether the cluster's account exists and does not admit it. */
  boolean disallows(CoralCluster cluster, Pass pass) {
    return cluster
        .getSpec()
        .clusterId()
        .flatMap(id -> accountOf(cluster, pass).flatMap(account -> refusal(account, cluster, id)))
        .isPresent();
  }

  /**
   * The name of the account through which the cluster acts, even if that has gone. One with no id
   * has none.
   */
  Optional<String> accountInUse(CoralCluster cluster, Pass pass) {
    return cluster
        .getSpec()
        .clusterId()
        .filter(_ -> !disallows(cluster, pass))
        .map(_ -> cluster.getSpec().accountRef().name());
  }

  private Optional<CoralAccount> accountOf(CoralCluster cluster, Pass pass) {
    return accounts.find(pass, cluster.getSpec().accountRef().name()).stream().findFirst();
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
   * The proxy of the cluster's account, if that admits the cluster. One with no id cannot be on a
   * list of allowed clusters, so it is admitted only where there is no list.
   */
  Optional<ConnectProxy> proxy(CoralCluster cluster, Pass pass) {
    return accountOf(cluster, pass)
        .map(CoralAccount::getSpec)
        .filter(account -> account.allowsNamespace(cluster.getMetadata().getNamespace()))
        .filter(
            account ->
                cluster
                    .getSpec()
                    .clusterId()
                    .map(account::allowsCluster)
                    .orElse(account.allowedClusters().isEmpty()))
        .map(AccountSpec::apiServerProxy)
        .map(url -> new ConnectProxy(URI.create(url)));
  }

  /**
   * The CoralClusters that stand for the same real cluster as this one. Those of other namespaces
   * count only once they have shown that they reach it.
   */
  public List<CoralCluster> sameCluster(CoralCluster cluster, Pass pass) {
    ClusterKey key = keyOf(cluster);
    return matching(key, Optional.empty(), pass).stream()
        .filter(other -> keyOf(other).matches(key) && !disallows(other, pass))
        .filter(
            other ->
                other.getMetadata().getNamespace().equals(cluster.getMetadata().getNamespace())
                    || other.lastStatus().kubernetesVersion() != null
                    || other.holdsClaim())
        .toList();
  }

  /** The CoralClusters with this id or UID, or with no known UID and this endpoint. */
  List<CoralCluster> matching(ClusterKey key, Optional<String> endpoint, Pass pass) {
    return Stream.of(
            key.id(), key.uid().map(uid -> Keys.onCluster(uid, CoralCluster.AGENT)), endpoint)
        .flatMap(Optional::stream)
        .flatMap(index -> clusters.find(pass, index).stream())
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

  /** The catalogs of the three kinds that manage something. */
  Stream<Catalog<? extends Managed>> catalogs() {
    return Stream.concat(Stream.of(clusters), parts.stream());
  }

  /** The add-ons and pools that name a cluster. */
  public List<ClusterPart> partsOf(CoralCluster cluster, Pass pass) {
    return parts.stream()
        .<ClusterPart>flatMap(catalog -> catalog.find(pass, cluster.qualifiedName()).stream())
        .toList();
  }

  <R extends ClusterPart> Catalog<R> keep(Class<R> kind) {
    Catalog<R> catalog = watches.catalog(kind, Parts::keys);
    parts.add(catalog);
    return catalog;
  }

  Optional<CoralCluster> cluster(ClusterPart part, Pass pass) {
    return clusters.find(pass, part.clusterName()).stream().findFirst();
  }

  boolean inShard(CoralCluster cluster, Pass pass) {
    return shard.map(own -> !own.find(pass, cluster.qualifiedName()).isEmpty()).orElse(true);
  }
}
