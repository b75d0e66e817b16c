package io.coraloperator.helm.workload;

/** When a workload's pods are replaced for their identity's sake. */
public enum RestartRule {
  /** If they lack the identity's variable. */
  IF_LACKING,
  /** Once in any case, because they may hold a session of a former role. */
  ONCE,
  /** Not yet: a new pod would still get the former identity, until that is retired. */
  LATER
}
