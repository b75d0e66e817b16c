package io.coraloperator.agent;

import io.coraloperator.api.CoralCluster;
import io.coraloperator.cluster.Clusters;
import io.coraloperator.cluster.Fleet;
import io.coraloperator.engine.Engine;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Work;
import io.coraloperator.helm.Helm;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import jakarta.inject.Singleton;

/** Runs CoralClusters. {@link Connect} and {@link Disconnect} list what that means. */
@Singleton
@ControllerConfiguration(name = "coralcluster")
public final class ClusterReconciler extends Engine<CoralCluster> {
  private final Fleet fleet;
  private final Clusters clusters;
  private final Helm helm;
  private final ControlPlane controlPlane;

  ClusterReconciler(
      Services services, Fleet fleet, Clusters clusters, Helm helm, ControlPlane controlPlane) {
    super(services);
    this.fleet = fleet;
    this.clusters = clusters;
    this.helm = helm;
    this.controlPlane = controlPlane;
  }

  @Override
  protected Work work(CoralCluster cluster, Pass pass) {
    return new ClusterWork(
        new Installation(clusters.open(cluster, pass), helm), fleet, clusters, controlPlane, pass);
  }
}
