package io.coraloperator.plan;

/**
 * The reconcile worked from an outdated view. It ends without a status, and another starts at once.
 */
public final class StaleView extends RuntimeException {
  public StaleView() {
    super(null, null, false, false);
  }
}
