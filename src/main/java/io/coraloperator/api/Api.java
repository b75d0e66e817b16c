package io.coraloperator.api;

/** Names that every kind shares. */
public final class Api {
  public static final String GROUP = "coral-operator.io";
  public static final String VERSION = "v1alpha1";
  public static final String CATEGORY = "coral";

  /** Set to any new value, asks for a reconcile now. */
  public static final String RECONCILE_AT = GROUP + "/reconcile-at";

  /** Set to any new value, enrols the agent again with the token that the manifest names. */
  public static final String REENROL_AT = GROUP + "/reenrol-at";

  /** Set to "true", lets a removal go ahead at once. */
  public static final String CONFIRM_REMOVAL = GROUP + "/confirm-removal";

  /**
   * Lets a change through a rollout: as WAVE/CHANGE on the rollout, or as CHANGE on one cluster.
   */
  public static final String APPROVE = GROUP + "/approve";

  public static final String OPERATOR = "coral-operator";

  public static final String READY_STATUS = ".status.conditions[?(@.type==\"Ready\")].status";
  public static final String READY_REASON = ".status.conditions[?(@.type==\"Ready\")].reason";
  public static final String READY_MESSAGE = ".status.conditions[?(@.type==\"Ready\")].message";
  public static final String CREATED = ".metadata.creationTimestamp";

  /** The name of a Kubernetes object. */
  public static final String NAME = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";

  /** A name with no dot, such as a namespace's. */
  public static final String LABEL = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";

  public static final String ROLE_ARN = "^arn:aws[a-z-]*:iam::[0-9]{12}:role/[A-Za-z0-9_+=,.@/-]+$";
  public static final String DURATION = "^([0-9]+(ms|s|m|h))+$";
  public static final String ONE_LINE = "^[ -~]+$";

  private Api() {}
}
