package io.coraloperator.cloud.pool;

import io.coraloperator.api.nodepool.NodePoolSpec.Bounds;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pool's size, and its bounds if the cloud keeps any for it. */
public record Scale(int size, Optional<Bounds> bounds) {
  public @Nullable Integer minimum() {
    return bounds.map(Bounds::minimum).orElse(null);
  }

  public @Nullable Integer maximum() {
    return bounds.map(Bounds::maximum).orElse(null);
  }
}
