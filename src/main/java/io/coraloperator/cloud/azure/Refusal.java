package io.coraloperator.cloud.azure;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.management.exception.ManagementError;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An error that Resource Manager answered with, and what it means for the user. */
record Refusal(int status, String code, String message, Optional<Duration> retryAfter) {
  /** Something else is under way, or something new has not reached every replica. */
  private static final Pattern TRANSIENT =
      Pattern.compile(
          "PrincipalNotFound|RoleDefinitionDoesNotExist|RoleScopeBeingRemovedContainsAssignments"
              + "|ParentResourceNotFound|ResourceNotFound|Concurrent.*|Conflict|EtagMismatch"
              + "|AnotherOperationInProgress|RoleAssignmentScopeNotAssignableToRoleDefinition");

  /** The first right that is missing on another resource, such as a pool's subnet. */
  private static final Pattern LINKED =
      Pattern.compile("action(?:\\(s\\))? '([^',]+)[^']*' on the linked scope\\(s\\) '([^',]+)");

  /** What would make each failure's status differ from the last. */
  private static final Pattern CHANGING =
      Pattern.compile(
          "(?i)(request|correlation|trace|tracking|activity|operation)[ -]?id\\W+[\\w-]+'?"
              + "|\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:[\\d:.]+Z?");

  static Optional<Refusal> of(Throwable error) {
    if (!(error instanceof HttpResponseException failed) || failed.getResponse() == null) {
      return Optional.empty();
    }
    var body =
        Optional.ofNullable(failed.getValue() instanceof ManagementError value ? value : null);
    return Optional.of(
        new Refusal(
            failed.getResponse().getStatusCode(),
            body.map(ManagementError::getCode)
                .orElse("HTTP " + failed.getResponse().getStatusCode()),
            CHANGING.matcher(body.map(ManagementError::getMessage).orElse("")).replaceAll(""),
            Optional.ofNullable(failed.getResponse().getHeaderValue(HttpHeaderName.RETRY_AFTER))
                .filter(seconds -> seconds.matches("[0-9]{1,6}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))));
  }

  /** A subscription that the credentials cannot see says nothing of what is in it. */
  boolean isAbsence() {
    return status == 404 && code.endsWith("NotFound") && !isOtherTenant();
  }

  Interruption explain(SignIn who, String action, String scope) {
    if (isOtherTenant()) {
      return new Problem(
          Reason.WRONG_ACCOUNT,
          "%s is in no subscription of tenant %s, where CoralAccount %s signs in (%s). Correct the id, or name an account of its tenant in spec.accountRef."
              .formatted(scope, who.tenantId, who.account, code));
    }
    if (status >= 500 || status == 408 || code.equals("ExpiredAuthenticationToken")) {
      return new Problem(
          Reason.CLOUD_UNAVAILABLE,
          "Azure failed on %s at %s (%s). The operator keeps trying."
              .formatted(action, scope, code),
          retryAfter.orElse(Duration.ZERO));
    }
    if (status == 401) {
      return new Problem(
          Reason.CREDENTIALS_REJECTED,
          "Azure refused the token of CoralAccount %s (%s). Check that authorityHost and resourceManagerEndpoint belong to the same cloud."
              .formatted(who.account, code));
    }
    if (status == 403 && !code.equals("RequestDisallowedByPolicy")) {
      Matcher linked = LINKED.matcher(message);
      return linked.find()
          ? denied(who, linked.group(1), linked.group(2))
          : denied(who, action, scope);
    }
    if (TRANSIENT.matcher(code).matches()
        || status == 412
        || (status == 409 && code.equals("OperationNotAllowed"))) {
      return new StillWaiting(
          "Azure is not ready for %s at %s (%s). The operator keeps trying. Azure said: %s"
              .formatted(action, scope, code, message));
    }
    return new Problem(
        Reason.CLOUD_REJECTED,
        "Azure refused %s at %s (%s): %s Once that is corrected, the operator tries again at its next check."
            .formatted(action, scope, code, message));
  }

  private Problem denied(SignIn who, String action, String scope) {
    return new Problem(
        Reason.CLOUD_ACCESS_DENIED,
        "Client %s of CoralAccount %s is denied %s. Grant it, for example with: az role assignment create --assignee %1$s --role \"%s\" --scope %s. Azure said: %s"
            .formatted(who.clientId, who.account, action, builtInRole(action), scope, message));
  }

  private boolean isOtherTenant() {
    return code.equals("SubscriptionNotFound") || code.equals("InvalidAuthenticationTokenTenant");
  }

  private static String builtInRole(String action) {
    if (action.startsWith("Microsoft.ManagedIdentity/")) {
      return action.endsWith("/assign/action")
          ? "Managed Identity Operator"
          : "Managed Identity Contributor";
    }
    if (action.startsWith("Microsoft.Network/")) {
      return "Network Contributor";
    }
    if (action.endsWith("/read")) {
      return "Reader";
    }
    if (action.startsWith("Microsoft.Authorization/")) {
      return "User Access Administrator";
    }
    if (action.contains("listClusterUserCredential")) {
      return "Azure Kubernetes Service Cluster User Role";
    }
    return action.startsWith("Microsoft.ContainerService/")
        ? "Azure Kubernetes Service Contributor Role"
        : "Contributor";
  }
}
