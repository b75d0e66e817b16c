package io.coraloperator.api;

import io.fabric8.kubernetes.api.model.Namespaced;

/** A namespaced kind that the engine runs. */
public interface Managed extends Reported, Namespaced {
  Lifecycle getSpec();
}
