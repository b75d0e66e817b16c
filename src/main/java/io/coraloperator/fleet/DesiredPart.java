package io.coraloperator.fleet;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.removal.Bursts;

/** What the desired states of add-ons and pools share: they ask their cluster. */
public abstract class DesiredPart<R extends ClusterPart> implements DesiredState {
  protected final R resource;
  protected final PartContext<R> parent;

  protected DesiredPart(R resource, PartContext<R> parent) {
    this.resource = resource;
    this.parent = parent;
  }

  @Override
  public final String clusterName() {
    return "CoralCluster " + resource.clusterName();
  }

  @Override
  public final boolean clusterIsGone() {
    return parent.cluster().seemsGone();
  }

  @Override
  public final Bursts bursts() {
    return parent.bursts();
  }
}
