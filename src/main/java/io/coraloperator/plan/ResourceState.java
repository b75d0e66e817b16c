package io.coraloperator.plan;

/** The kstatus state of a resource. */
public enum ResourceState {
  READY,
  RECONCILING,
  STALLED,
  HELD
}
