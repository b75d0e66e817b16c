package io.coraloperator.sandbox.aws;

import io.coraloperator.sandbox.SandboxClock;
import java.time.Duration;
import org.apache.commons.lang3.ObjectUtils;

/** How long things take in one account. Everything is instant until a test says otherwise. */
public final class Lags {
  /** Until EKS sees a role that IAM has created. */
  public volatile Duration freshRole = Duration.ZERO;

  /** Until a created or deleted Pod Identity association shows in new pods. */
  public volatile Duration association = Duration.ZERO;

  /** Of creating, updating or deleting an add-on. */
  public volatile Duration addon = Duration.ZERO;

  /** Of updating a managed node group. */
  public volatile Duration nodeGroup = Duration.ZERO;

  /**
   * Makes each take a few seconds. Every doubling of a lag costs the operator another reconcile.
   */
  public void turnOn() {
    freshRole = Duration.ofSeconds(1);
    association = Duration.ofSeconds(4);
    addon = Duration.ofSeconds(3);
    nodeGroup = Duration.ofSeconds(3);
  }

  /**
   * Moves the clock until all that has been started has taken effect. The operator does not run.
   */
  public void waitOut() {
    SandboxClock.advanceTo(
        SandboxClock.now().plus(ObjectUtils.max(freshRole, association, addon, nodeGroup)));
  }
}
