package io.coraloperator.preview;

import io.coraloperator.api.ChartSource;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Managed;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.api.cluster.CoralCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a namespace has when its plan begins. Only this is trusted, since the base is as unreviewed
 * as the rest.
 */
final class LiveNamespace {
  final String name;
  private final KubernetesClient management;
  private final Map<String, Managed> resources = new TreeMap<>();
  private final List<CoralCluster> clusters;
  private final List<ChartSource> charts;

  LiveNamespace(String name, List<Managed> all, KubernetesClient management) {
    this.name = name;
    this.management = management;
    all.forEach(resource -> resources.put(title(resource), resource));
    clusters =
        all.stream().filter(CoralCluster.class::isInstance).map(CoralCluster.class::cast).toList();
    charts =
        all.stream()
            .flatMap(resource -> chartOf(resource).stream())
            .filter(chart -> chart.repository() != null)
            .distinct()
            .toList();
  }

  static String title(HasMetadata resource) {
    return resource.getKind() + " " + resource.getMetadata().getName();
  }

  static String clusterOf(Managed resource) {
    return resource instanceof ClusterPart part
        ? part.getSpec().clusterRef().name()
        : resource.getMetadata().getName();
  }

  static Optional<ChartSource> chartOf(Managed resource) {
    return switch (resource) {
      case CoralCluster cluster ->
          Optional.ofNullable(cluster.getSpec().agent()).map(AgentSpec::chart);
      case CoralAddon addon -> Optional.ofNullable(addon.getSpec().chart());
      default -> Optional.empty();
    };
  }

  Collection<Managed> resources() {
    return resources.values();
  }

  List<CoralCluster> clusters() {
    return clusters;
  }

  /** Those that name their repository. */
  List<ChartSource> charts() {
    return charts;
  }

  Optional<Managed> find(String title) {
    return Optional.ofNullable(resources.get(title));
  }

  Optional<CoralCluster> cluster(String cluster) {
    return find(CoralCluster.class.getSimpleName() + " " + cluster).map(CoralCluster.class::cast);
  }

  /** For a kind that is in no cache of the fleet. */
  <T extends HasMetadata> Optional<T> read(Class<T> kind, String object) {
    return Optional.ofNullable(management.resources(kind).inNamespace(name).withName(object).get());
  }
}
