package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Managed;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.watch.ResourceCache;
import io.coraloperator.plan.Reason;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The resources that use a CoralAccount. Those that other operators run count too, so every shard
 * gives the same answers.
 */
@Singleton
public final class AccountUsers {
  private static final String HELD_REMOVAL = ResourceCache.everywhere("held removal");

  private final Fleet fleet;

  AccountUsers(Fleet fleet) {
    this.fleet = fleet;
  }

  static List<String> keys(Managed resource) {
    List<String> keys = new ArrayList<>();
    if (resource instanceof CoralCluster cluster) {
      keys.add(named(cluster.qualifiedName()));
      keys.add(naming(cluster.getSpec().accountRef().name()));
    }
    if (resource.holdsClaim()) {
      keys.add(holdingOn(clusterName(resource)));
    }
    if (Reason.REMOVAL_HELD.isThatOf(resource) || Reason.UNFIT_SUCCESSOR.isThatOf(resource)) {
      keys.add(HELD_REMOVAL);
    }
    return keys;
  }

  /** The claim holders whose removal would need the account. */
  public List<Managed> holders(CoralAccount account, ReconcileContext context) {
    return fleet.clusters.find(context, naming(account.getMetadata().getName())).stream()
        .flatMap(cluster -> holdersOn(cluster, account, context))
        .toList();
  }

  /** Whether there is a holder. While one is left, changes to the others wake nobody. */
  public boolean inUse(CoralAccount account, ReconcileContext context) {
    Optional<CoralCluster> witness =
        fleet.clusters.peek(naming(account.getMetadata().getName())).stream()
            .filter(cluster -> actsThrough(cluster, account))
            .filter(
                cluster ->
                    fleet
                        .caches()
                        .anyMatch(kind -> !kind.peek(holdingOn(cluster.qualifiedName())).isEmpty()))
            .findFirst();
    return witness.stream()
            .flatMap(
                cluster -> fleet.clusters.find(context, named(cluster.qualifiedName())).stream())
            .anyMatch(cluster -> holdersOn(cluster, account, context).findAny().isPresent())
        || !holders(account, context).isEmpty();
  }

  /** How many removals are held on the clusters that name the account and that it admits. */
  public long heldRemovals(CoralAccount account, ReconcileContext context) {
    return fleet
        .caches()
        .<Managed>flatMap(kind -> kind.find(context, HELD_REMOVAL).stream())
        .flatMap(held -> fleet.clusters.find(context, named(clusterName(held))).stream())
        .filter(cluster -> admits(account, cluster))
        .count();
  }

  /** One of the account's clusters in a cloud, by choice one that the cloud has confirmed. */
  public Optional<ClusterId> anyCluster(CoralAccount account, String service) {
    return fleet.clusters.peek(naming(account.getMetadata().getName())).stream()
        .filter(cluster -> admits(account, cluster))
        .sorted(
            Comparator.comparing((CoralCluster it) -> it.lastStatus().kubernetesVersion() == null)
                .thenComparing(CoralCluster::qualifiedName))
        .flatMap(cluster -> cluster.getSpec().clusterId().stream())
        .filter(id -> id.service().equals(service))
        .findFirst();
  }

  private Stream<Managed> holdersOn(
      CoralCluster cluster, CoralAccount account, ReconcileContext context) {
    return actsThrough(cluster, account)
        ? fleet
            .caches()
            .flatMap(kind -> kind.find(context, holdingOn(cluster.qualifiedName())).stream())
        : Stream.empty();
  }

  /** A cluster with no id uses nothing of an account but its proxy. */
  private static boolean actsThrough(CoralCluster cluster, CoralAccount account) {
    return admits(account, cluster)
        && (cluster.getSpec().clusterId().isPresent()
            || account.getSpec().apiServerProxy() != null);
  }

  static boolean admits(CoralAccount account, CoralCluster cluster) {
    AccountSpec spec = account.getSpec();
    return cluster.getSpec().accountRef().name().equals(account.getMetadata().getName())
        && spec.allowsNamespace(cluster.getMetadata().getNamespace())
        && cluster
            .getSpec()
            .clusterId()
            .map(spec::allowsCluster)
            .orElse(spec.allowedClusters().isEmpty());
  }

  private static String clusterName(Managed resource) {
    return resource instanceof ClusterPart part ? part.clusterName() : resource.qualifiedName();
  }

  private static String named(String cluster) {
    return ResourceCache.everywhere("named " + cluster);
  }

  private static String naming(String account) {
    return ResourceCache.everywhere("naming " + account);
  }

  private static String holdingOn(String cluster) {
    return ResourceCache.everywhere("holding on " + cluster);
  }
}
