package io.coraloperator.agent;

import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.cloud.Clouds;
import io.coraloperator.fleet.Clusters;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.helm.Helm;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ManagedController;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.operator.Services;
import io.coraloperator.operator.gate.RolloutView;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;
import java.util.Optional;

/** The controller of CoralClusters. {@link Connect} and {@link Disconnect} list their steps. */
@Singleton
@ControllerConfiguration(name = "coralcluster")
public final class ClusterReconciler extends ManagedController<CoralCluster> {
  private final Fleet fleet;
  private final Clusters clusters;
  private final Clouds clouds;
  private final Helm helm;
  private final ControlPlane controlPlane;

  ClusterReconciler(
      Services services,
      Fleet fleet,
      Clusters clusters,
      Clouds clouds,
      Helm helm,
      ControlPlane controlPlane) {
    super(CoralCluster.class, services);
    this.fleet = fleet;
    this.clusters = clusters;
    this.clouds = clouds;
    this.helm = helm;
    this.controlPlane = controlPlane;
  }

  @Override
  protected DesiredState desired(CoralCluster cluster, ReconcileContext context) {
    return new DesiredCluster(
        new InstalledAgent(clusters.open(cluster, context), helm, context),
        fleet,
        clusters,
        clouds,
        controlPlane,
        context);
  }

  @Override
  protected Optional<RolloutView> rolloutOf(CoralCluster resource, ReconcileContext context) {
    return clusters.rolloutOf(resource, context);
  }
}
