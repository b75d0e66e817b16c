package io.coraloperator.cloud.azure.identity;

import com.azure.core.http.rest.PagedFlux;
import com.azure.resourcemanager.authorization.fluent.RoleAssignmentsClient;
import com.azure.resourcemanager.authorization.fluent.models.RoleAssignmentInner;
import com.azure.resourcemanager.authorization.models.PrincipalType;
import com.azure.resourcemanager.authorization.models.RoleAssignmentCreateParameters;
import io.coraloperator.cloud.azure.Arm;
import io.coraloperator.cloud.azure.Scopes;
import java.util.List;

/** The role assignments of one tenant. */
public final class RoleAssignments {
  private static final String TYPE = "Microsoft.Authorization/roleAssignments";

  private final Arm arm;
  private final RoleAssignmentsClient client;

  public RoleAssignments(Arm arm, RoleAssignmentsClient client) {
    this.arm = arm;
    this.client = client;
  }

  /** Those at, above and below a scope; none if the scope is gone. */
  public List<RoleAssignment> around(String scope) {
    return list(scope, client.listForScopeAsync(Scopes.path(scope)));
  }

  /** All that a principal holds in a subscription, and above it. */
  public List<RoleAssignment> heldBy(String principalId, String subscription) {
    var scope = Scopes.ofSubscription(subscription);
    var filter = Scopes.encode("principalId eq '" + principalId + "'");
    return list(scope, client.listForScopeAsync(Scopes.path(scope), filter, null, null));
  }

  /** Assigns the role with no condition. That it is already assigned is no error. */
  public void put(RoleAssignment assignment) {
    var scope = assignment.scope();
    var body =
        new RoleAssignmentCreateParameters()
            .withRoleDefinitionId(
                Scopes.subscriptionOf(scope).map(Scopes::ofSubscription).orElse("")
                    + "/providers/Microsoft.Authorization/roleDefinitions/"
                    + assignment.roleGuid())
            .withPrincipalId(assignment.principalId())
            .withPrincipalType(PrincipalType.SERVICE_PRINCIPAL);
    arm.run(
        TYPE + "/write",
        scope,
        client
            .createAsync(Scopes.path(scope), assignment.guid(), body)
            .onErrorComplete(Arm.hasCode("RoleAssignmentExists")));
  }

  public void delete(RoleAssignment assignment) {
    var scope = assignment.scope();
    arm.delete(TYPE + "/delete", scope, client.deleteAsync(Scopes.path(scope), assignment.guid()));
  }

  private List<RoleAssignment> list(String scope, PagedFlux<RoleAssignmentInner> pages) {
    return arm.find(TYPE + "/read", scope, pages.map(RoleAssignment::of).collectList())
        .orElse(List.of());
  }
}
