package io.coraloperator.sandbox.azure;

import java.time.Duration;

/** How slow and strict a tenant is. By default everything is instant and unlimited. */
public final class Behaviour {
  /** The newest node image that AKS has. */
  public volatile String latestNodeImage = "AKSUbuntu-2204gen2containerd-202610.03.0";

  /** How long reads keep showing a role definition as it was before a write. */
  public volatile Duration roleLag = Duration.ZERO;

  /** How long reads keep showing a role assignment as it was before a write. */
  public volatile Duration assignmentLag = Duration.ZERO;

  /** How long a new identity's principal is unknown to role assignments. */
  public volatile Duration principalLag = Duration.ZERO;

  /** How long an update of a cluster or an agent pool runs. */
  public volatile Duration operationTime = Duration.ZERO;

  public volatile Duration tokenLifetime = Duration.ofHours(1);

  /** Whether Azure's published request rates are enforced. */
  public volatile boolean publishedRates;

  /** Whether AKS gives its objects an eTag. Recordings of real replies have none. */
  public volatile boolean etags = true;

  /** Items on a page. A list that needs several pages also has an empty one. */
  public volatile int pageSize = 2;

  Behaviour() {}

  /** Sets the three lags and the time of an operation. */
  public void everythingTakes(Duration time) {
    roleLag = time;
    assignmentLag = time;
    principalLag = time;
    operationTime = time;
  }
}
