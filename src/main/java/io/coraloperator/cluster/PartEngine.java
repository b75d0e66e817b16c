package io.coraloperator.cluster;

import io.coraloperator.api.ClusterPart;
import io.coraloperator.engine.Controls;
import io.coraloperator.engine.Engine;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Work;

/** The engine of an add-on or pool: it has a cluster, and runs wherever that cluster does. */
public abstract class PartEngine<R extends ClusterPart> extends Engine<R> {
  private final Parts<R> parts;

  protected PartEngine(Services services, Parts<R> parts) {
    super(services);
    this.parts = parts;
  }

  protected abstract Work work(R part, PartContext<R> context, Pass pass);

  @Override
  protected final Work work(R part, Pass pass) {
    return work(part, new PartContext<>(part, parts, pass), pass);
  }

  @Override
  protected final Controls controls(R part) {
    return parts.controls(part);
  }

  @Override
  protected final boolean shardedByLabel() {
    return false;
  }

  @Override
  protected final boolean runs(R part, Pass pass) {
    return parts.inShard(part, pass);
  }
}
