package io.coraloperator.preview;

import io.coraloperator.api.ChartSource;
import io.coraloperator.api.Managed;
import io.coraloperator.api.SecretKeyRef;
import io.coraloperator.api.cluster.AgentSpec;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.plan.Unreviewed;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Where credentials may go while one resource is planned, and what that has hidden. */
final class Restrictions implements Unreviewed {
  private final LiveNamespace namespace;
  private final Managed proposed;
  private final Optional<Managed> live;
  private final Set<String> secretsToCome;
  private final Set<String> hidden = new LinkedHashSet<>();

  Restrictions(LiveNamespace namespace, Managed proposed, Set<String> secretsToCome) {
    this.namespace = namespace;
    this.proposed = proposed;
    this.live = namespace.find(LiveNamespace.title(proposed));
    this.secretsToCome = secretsToCome;
  }

  List<String> hidden() {
    return List.copyOf(hidden);
  }

  @Override
  public boolean mayUse(SecretKeyRef kubeconfig) {
    return namespace.clusters().stream()
        .anyMatch(cluster -> kubeconfig.equals(cluster.getSpec().kubeconfigSecretRef()));
  }

  @Override
  public boolean maySendTokenOf(AgentSpec agent) {
    // The token's copy in the cluster may be sent too, so the resource must still lead to the same
    // one.
    return live.orElse(null) instanceof CoralCluster cluster
        && proposed instanceof CoralCluster next
        && Objects.equals(
            cluster.getSpec().kubeconfigSecretRef(), next.getSpec().kubeconfigSecretRef())
        && cluster.getSpec().clusterId().equals(next.getSpec().clusterId())
        && Optional.ofNullable(cluster.getSpec().agent())
            .filter(
                applied ->
                    applied.controlPlaneUrl().equals(agent.controlPlaneUrl())
                        && Objects.equals(
                            applied.connectTokenSecretRef(), agent.connectTokenSecretRef()))
            .isPresent();
  }

  @Override
  public boolean maySendLoginOf(ChartSource chart) {
    return Stream.concat(liveChart().stream(), namespace.charts().stream())
        .anyMatch(
            applied ->
                Objects.equals(applied.repository(), chart.repository())
                    && Objects.equals(applied.pullSecretRef(), chart.pullSecretRef()));
  }

  @Override
  public boolean knowsRepository(String url) {
    return namespace.charts().stream()
        .anyMatch(applied -> url.equals(StringUtils.stripEnd(applied.repository(), "/")));
  }

  @Override
  public Optional<ChartSource> liveChart() {
    return live.flatMap(LiveNamespace::chartOf);
  }

  @Override
  public boolean brings(String secret) {
    return secretsToCome.contains(secret);
  }

  @Override
  public void hide(String what) {
    hidden.add(what);
  }
}
