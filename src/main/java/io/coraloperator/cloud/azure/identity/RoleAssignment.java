package io.coraloperator.cloud.azure.identity;

import com.azure.resourcemanager.authorization.fluent.models.RoleAssignmentInner;
import io.coraloperator.cloud.azure.Scopes;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A role held by a principal at a scope.
 *
 * @param roleGuid in lower case
 * @param condition narrows what the role allows
 */
public record RoleAssignment(
    String guid, String scope, String principalId, String roleGuid, @Nullable String condition) {

  static RoleAssignment of(RoleAssignmentInner assignment) {
    return new RoleAssignment(
        assignment.name(),
        assignment.scope(),
        assignment.principalId().toLowerCase(Locale.ROOT),
        Scopes.lastSegment(assignment.roleDefinitionId()).toLowerCase(Locale.ROOT),
        assignment.condition());
  }

  public boolean isAt(String otherScope) {
    return scope.equalsIgnoreCase(otherScope);
  }
}
