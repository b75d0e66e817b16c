package io.coraloperator.plan;

import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Reported;
import io.coraloperator.operator.status.Conditions;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The reasons that a condition can give. Users alert on these names, so they never change. */
public enum Reason {
  RECONCILED(Outlook.TRYING),
  PROGRESSING(Outlook.TRYING),
  BLOCKED(Outlook.TRYING),
  CHANGES_PENDING(Outlook.HELD),
  SUSPENDED(Outlook.HELD),
  WAITING_FOR_ROLLOUT(Outlook.HELD),
  WAITING_FOR_APPROVAL(Outlook.HELD),
  ROLLOUT_NOT_FOUND(Outlook.REFUSED),
  ROLLOUT_HALTED(Outlook.REFUSED),
  INTERNAL_ERROR(Outlook.TRYING),

  INVALID_SPEC(Outlook.REFUSED),
  SECRET_NOT_FOUND(Outlook.REFUSED),
  INVALID_SECRET(Outlook.REFUSED),
  CONFIG_MAP_NOT_FOUND(Outlook.REFUSED),
  ALREADY_CLAIMED(Outlook.REFUSED),
  UNFIT_SUCCESSOR(Outlook.REFUSED),
  REMOVAL_HELD(Outlook.REFUSED),
  FOREIGN_OBJECT(Outlook.REFUSED),
  CLUSTER_REF_NOT_FOUND(Outlook.REFUSED),
  WAITING_FOR_DEPENDENTS(Outlook.TRYING),
  NO_SHARD(Outlook.REFUSED),

  ACCOUNT_NOT_FOUND(Outlook.REFUSED),
  ACCOUNT_NOT_ALLOWED(Outlook.REFUSED),
  INVALID_ACCOUNT(Outlook.REFUSED),
  WRONG_ACCOUNT(Outlook.REFUSED),
  CREDENTIALS_REJECTED(Outlook.STALLED),
  CLOUD_ACCESS_DENIED(Outlook.STALLED),
  CLOUD_THROTTLED(Outlook.TRYING),
  CLOUD_UNAVAILABLE(Outlook.TRYING),
  CLOUD_REJECTED(Outlook.REFUSED),
  CLUSTER_NOT_FOUND(Outlook.STALLED),
  FIXED_FIELD_CHANGED(Outlook.REFUSED),
  LAST_SYSTEM_POOL(Outlook.STALLED),
  POOL_FAILED(Outlook.STALLED),
  TAG_NAMESPACE_MISSING(Outlook.STALLED),
  NO_HOSTING_POOL(Outlook.STALLED),

  INVALID_KUBECONFIG(Outlook.REFUSED),
  KUBECONFIG_MISMATCH(Outlook.REFUSED),
  CLUSTER_UNREACHABLE(Outlook.TRYING),
  CLUSTER_ACCESS_DENIED(Outlook.STALLED),
  CLUSTER_REJECTED(Outlook.STALLED),

  WORKLOAD_IDENTITY_DISABLED(Outlook.STALLED),
  OIDC_PROVIDER_MISSING(Outlook.STALLED),
  IDENTITY_NOT_INJECTED(Outlook.STALLED),

  CHART_NOT_FOUND(Outlook.REFUSED),
  CHART_ACCESS_DENIED(Outlook.STALLED),
  CHART_UNAVAILABLE(Outlook.TRYING),
  INVALID_VALUES(Outlook.REFUSED),
  UNDECLARED_VALUES(Outlook.REFUSED),
  MANAGED_ELSEWHERE(Outlook.STALLED),
  RELEASE_BUSY(Outlook.TRYING),
  HELM_FAILED(Outlook.REFUSED),
  ROLLED_BACK(Outlook.REFUSED),
  ROLLOUT_FAILED(Outlook.STALLED),

  UNSUPPORTED_CLOUD(Outlook.REFUSED),
  ROLE_NOT_ALLOWED(Outlook.REFUSED),
  ALREADY_RUNNING(Outlook.STALLED),
  ADDON_UNHEALTHY(Outlook.STALLED),

  TOKEN_REQUIRED(Outlook.STALLED),
  TOKEN_SPENT(Outlook.STALLED),
  TOKEN_EXPIRED(Outlook.STALLED),
  AGENT_SCALED_TO_ZERO(Outlook.STALLED),
  AGENT_NOT_STOPPED(Outlook.STALLED),
  CONTROL_PLANE_UNAVAILABLE(Outlook.TRYING),
  POOLS_IN_USE(Outlook.STALLED),
  UNSUPPORTED_CLUSTER(Outlook.STALLED);

  /** What a reason means for the kstatus conditions and the next reconcile. */
  public enum Outlook {
    /** Reconciling; tried again with back-off. */
    TRYING,
    /** Stalled; checked again with back-off, because the cure raises no event here. */
    STALLED,
    /** Stalled; tried again when an input changes, and each interval. */
    REFUSED,
    /** Neither: the user asked for this. */
    HELD
  }

  public final Outlook outlook;

  Reason(Outlook outlook) {
    this.outlook = outlook;
  }

  public boolean needsPerson() {
    return outlook == Outlook.STALLED || outlook == Outlook.REFUSED;
  }

  /** Whether the resource's Ready condition gives this reason. */
  public boolean isThatOf(Reported resource) {
    return Optional.ofNullable(resource.getStatus())
        .flatMap(status -> status.condition(Conditions.READY))
        .filter(ready -> ready.reason().equals(toString()))
        .isPresent();
  }

  /** The name that users see, such as {@code CloudAccessDenied}. */
  @Override
  public String toString() {
    return Stream.of(name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(joining());
  }
}
