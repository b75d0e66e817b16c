package io.coraloperator.cloud;

import io.coraloperator.api.ClaimRecord;
import io.coraloperator.api.SecretKeyRef;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.helm.Chart;
import io.coraloperator.kube.ClusterAccess;
import io.coraloperator.kube.Kubeconfig;
import io.coraloperator.kube.Target;
import io.coraloperator.kube.Targets;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import io.coraloperator.plan.StoredSecret;
import io.coraloperator.plan.Unreviewed;
import io.coraloperator.plan.Waits;
import io.coraloperator.support.ConnectProxy;
import java.net.URI;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** One CoralCluster's cloud and API server, for one reconcile. Each is reached on first use. */
public final class ClusterConnection {
  private final CoralCluster cluster;
  private final RunContext context;
  private final Targets targets;
  private final Supplier<Optional<ConnectProxy>> proxy;
  private final Function<String, Optional<Chart.Login>> registryLogin;
  private final Optional<Cloud> cloud;
  private final Lazy<CloudCluster> opened;
  private final Lazy<Target> target = new Lazy<>(this::connect);
  private final Lazy<CloudCluster> described = new Lazy<>(this::describe);

  public ClusterConnection(
      CoralCluster cluster,
      RunContext context,
      Targets targets,
      Supplier<Optional<ConnectProxy>> proxy,
      Function<String, Optional<Chart.Login>> registryLogin,
      Optional<Cloud> cloud,
      Function<Cloud, CloudCluster> open) {
    this.registryLogin = registryLogin;
    this.proxy = proxy;
    this.cluster = cluster;
    this.context = context;
    this.targets = targets;
    this.cloud = cloud;
    this.opened = new Lazy<>(() -> open.apply(cloud.orElseThrow()));
  }

  public Instant now() {
    return context.now();
  }

  public CoralCluster resource() {
    return cluster;
  }

  /**
   * A token from the cluster's account for a chart, as host/path/name, in a registry that the
   * account lists.
   */
  public Optional<Chart.Login> registryLogin(String chart) {
    return registryLogin.apply(chart);
  }

  /** Empty for a cluster that has no clusterResourceId. */
  public Optional<Cloud> cloud() {
    return cloud;
  }

  /** The cluster in its cloud, through an account that allows it. It may no longer exist. */
  public CloudCluster inCloud() {
    return opened.get();
  }

  /** The same, for a cloud's own code. */
  public <C extends CloudCluster> Supplier<C> inCloud(Class<C> type) {
    return () -> type.cast(inCloud());
  }

  /** The same, known to exist. */
  public Lazy<CloudCluster> described() {
    return described;
  }

  public Lazy<Target> target() {
    return target;
  }

  /** Holds when the account allows the cluster and the cloud has it, or there is no cloud. */
  public Step cloudStep() {
    return Step.check("the cluster's cloud account", () -> cloud.ifPresent(_ -> described.get()));
  }

  public Step targetStep() {
    return Step.check("the cluster's API server", target::get);
  }

  /** Whether this reconcile has reached another cluster than the last one did. */
  public boolean hasMoved() {
    Optional<String> lastUid = cluster.claim().map(ClaimRecord::clusterUid);
    return lastUid.isPresent()
        ? differ(lastUid, reachedUid())
        : differ(Optional.ofNullable(cluster.lastStatus().endpoint()), reachedEndpoint());
  }

  private static boolean differ(Optional<String> last, Optional<String> reached) {
    return last.isPresent() && reached.isPresent() && !last.equals(reached);
  }

  /** The UID of the kube-system namespace, if this reconcile has reached the API server. */
  public Optional<String> reachedUid() {
    return target.known().map(Target::uid);
  }

  /** Whether the cloud no longer has the cluster, and its API server is silent. */
  public boolean seemsGone() {
    return missingFromCloud() && !answers();
  }

  /** The API server, if this reconcile has reached it. */
  public Optional<String> reachedEndpoint() {
    return target.known().map(reached -> reached.access().endpoint());
  }

  /** Whether credentials of the cluster's own account are told that it does not exist. */
  public boolean missingFromCloud() {
    try {
      cloud.ifPresent(_ -> described.get());
      return false;
    } catch (Interruption problem) {
      return problem.reason() == Reason.CLUSTER_NOT_FOUND;
    }
  }

  /**
   * Whether anything listens where the API server was last reached, or where its kubeconfig says.
   */
  public boolean answers() {
    return Optional.ofNullable(cluster.lastStatus().endpoint())
        .or(
            () ->
                Optional.ofNullable(cluster.getSpec().kubeconfigSecretRef())
                    .flatMap(this::readable)
                    .map(stored -> ClusterAccess.endpoint(stored.server())))
        .filter(endpoint -> Waits.mayHang(() -> targets.answers(endpoint, proxy.get())))
        .isPresent();
  }

  private Optional<Kubeconfig> readable(SecretKeyRef ref) {
    return Read.of(() -> Kubeconfig.from(secret(ref), ref.key(), context.redactor()))
            instanceof Read.Found(Kubeconfig found)
        ? Optional.of(found)
        : Optional.empty();
  }

  private StoredSecret secret(SecretKeyRef ref) {
    if (context.unreviewed().filter(limits -> !limits.mayUse(ref)).isPresent()) {
      throw Unreviewed.withheld(
          "What is inside the cluster, since no live resource uses the kubeconfig in Secret %s yet."
              .formatted(ref.name()));
    }
    return context.secret(cluster.getMetadata().getNamespace(), ref.name());
  }

  private CloudCluster describe() {
    CloudCluster found = inCloud();
    Waits.mayHang(found::id);
    return found;
  }

  private Target connect() {
    SecretKeyRef ref = cluster.getSpec().kubeconfigSecretRef();
    if (ref == null) {
      return throughCloud(Optional.empty());
    }
    StoredSecret secret = secret(ref);
    return switch (Kubeconfig.from(secret, ref.key(), context.redactor())) {
      case Kubeconfig.Inline(ClusterAccess access) -> {
        // A server verified before stays usable while the account is gone or the cloud is down.
        if (cloud.isPresent()
            && (Read.of(described) instanceof Read.Found
                || !access.endpoint().equals(cluster.lastStatus().endpoint()))) {
          requireSameCluster(access.server(), secret);
        }
        yield targets.open(
            access.through(proxy.get()),
            () ->
                "Give the user of the kubeconfig in %s these rights with a ClusterRoleBinding, or store a kubeconfig that has them."
                    .formatted(secret),
            context);
      }
      case Kubeconfig.CloudLogin(URI server, String service) -> {
        if (cluster.getSpec().clusterId().filter(id -> id.service().equals(service)).isEmpty()) {
          throw new Problem(
              Reason.KUBECONFIG_MISMATCH,
              "The kubeconfig in %s signs in through %s, so spec.clusterResourceId must name that %s cluster. Name it, or store a kubeconfig with a token."
                  .formatted(secret, service, service));
        }
        requireSameCluster(server, secret);
        yield throughCloud(Optional.of(server));
      }
    };
  }

  /** {@code chosen} is one of the addresses that the cloud reports. */
  private Target throughCloud(Optional<URI> chosen) {
    CloudCluster found = described.get();
    ClusterAccess access = found.access();
    return targets.open(
        chosen.map(access::at).orElse(access).through(proxy.get()), found::accessAdvice, context);
  }

  private void requireSameCluster(URI server, StoredSecret secret) {
    if (!described.get().isServedAt(server)) {
      throw new Problem(
          Reason.KUBECONFIG_MISMATCH,
          "The kubeconfig in %s is for %s, which is not the API server of %s. Store that cluster's kubeconfig, check its current-context, or remove kubeconfigSecretRef."
              .formatted(secret, ClusterAccess.endpoint(server), described.get().id()));
    }
  }
}
