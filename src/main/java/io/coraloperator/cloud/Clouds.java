package io.coraloperator.cloud;

import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.quarkus.arc.All;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Every {@link Cloud} that the operator has. */
@Singleton
public final class Clouds {
  private final List<Cloud> all;

  Clouds(@All List<Cloud> all) {
    this.all = all.stream().sorted(Comparator.comparing(Cloud::section)).toList();
  }

  public Cloud of(ClusterId id) {
    return only(cloud -> cloud.service().equals(id.service()));
  }

  public Cloud of(CloudSection section) {
    return only(cloud -> cloud.section() == section);
  }

  /** Empty for a cluster that has no clusterResourceId. */
  public Optional<Cloud> of(CoralCluster cluster) {
    return cluster.getSpec().clusterId().map(this::of);
  }

  /** How long a pool's routine check must wait for its cloud's rate limits. */
  public Duration postponement(CoralNodePool pool) {
    return all.stream()
        .map(cloud -> cloud.postponement(pool))
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** Equal for add-ons that can run the same service, whose reconciles must not overlap. */
  public String addonFamily(String addonName) {
    return all.stream()
        .flatMap(cloud -> cloud.managedTwin(addonName).stream())
        .findFirst()
        .orElse(addonName);
  }

  /**
   * The {@link Cloud#roleSettings} of all clouds, since a pod anywhere may be given any of them.
   */
  public List<String> roleSettings() {
    return all.stream().flatMap(cloud -> cloud.roleSettings().stream()).toList();
  }

  private Cloud only(Predicate<Cloud> wanted) {
    return all.stream().filter(wanted).findFirst().orElseThrow();
  }
}
