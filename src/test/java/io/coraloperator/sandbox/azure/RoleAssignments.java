package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Microsoft.Authorization/roleAssignments. */
final class RoleAssignments {
  private static final Pattern BY_PRINCIPAL = Pattern.compile("principalId eq '(.*)'");
  private static final int MOST_IN_A_SUBSCRIPTION = 4000;

  final Store store = new Store();
  private final Tenant tenant;

  RoleAssignments(Tenant tenant) {
    this.tenant = tenant;
  }

  /** Where a role is assigned. */
  Stream<String> scopesOf(String roleId) {
    return store.under("").stream()
        .filter(assignment -> role(assignment).equalsIgnoreCase(Ids.name(roleId)))
        .map(RoleAssignments::scope);
  }

  /** What a principal's assignments let it do at a scope. */
  Stream<String> actions(String principalId, String scope) {
    return store.allVisible().stream()
        .filter(held -> principal(held).equals(principalId) && Ids.within(scope, scope(held)))
        .flatMap(held -> tenant.roles.store.get(RoleDefinitions.key(role(held))).stream())
        .flatMap(role -> role.at("/properties/permissions").valueStream())
        .flatMap(permission -> Ids.texts(permission.path("actions")).stream());
  }

  Response handle(ArmRequest request) {
    if (request.named() && !Ids.GUID.matcher(request.name()).matches()) {
      throw new ArmError(400, "InvalidRoleAssignmentId", "'" + request.name() + "' is no GUID.");
    }
    return switch (request.verb()) {
      case "LIST" -> list(request);
      case "GET" ->
          store
              .visible(request.id())
              .map(assignment -> Response.json(200, assignment))
              .orElseThrow(() -> new ArmError(404, "RoleAssignmentNotFound", "No " + request.id()));
      case "PUT" -> put(request);
      case "DELETE" -> delete(request);
      default -> throw request.unsupported();
    };
  }

  /** Lists what is at, above and below the scope; {@code atScope()} leaves out what is below. */
  private Response list(ArmRequest request) {
    var byPrincipal = BY_PRINCIPAL.matcher(request.filter());
    if (!byPrincipal.matches() && !Set.of("", "atScope()").contains(request.filter())) {
      throw new ArmError(400, "UnsupportedQuery", "Unsupported filter: " + request.filter());
    }
    boolean below = !request.filter().equals("atScope()");
    var scope = request.scope();
    return tenant.page(
        request,
        store.allVisible().stream()
            .filter(a -> Ids.within(scope, scope(a)) || (below && Ids.within(scope(a), scope)))
            .filter(a -> !byPrincipal.matches() || principal(a).equals(byPrincipal.group(1)))
            .toList());
  }

  private Response put(ArmRequest request) {
    var assignment =
        Json.object()
            .put("id", request.id().replace("/resourceGroups/", "/resourcegroups/"))
            .put("name", request.name())
            .put("type", "Microsoft.Authorization/roleAssignments");
    assignment.set(
        "properties",
        request
            .body()
            .withObjectProperty("properties")
            .put("scope", request.scope().replace("/resourceGroups/", "/resourcegroups/")));
    for (var other : store.under("")) {
      boolean sameName = other.path("name").asText().equalsIgnoreCase(request.name());
      boolean sameGrant =
          principal(other).equals(principal(assignment))
              && role(other).equalsIgnoreCase(role(assignment))
              && scope(other).equalsIgnoreCase(scope(assignment));
      if (sameName && !sameGrant) {
        throw new ArmError(
            400,
            "RoleAssignmentUpdateNotPermitted",
            "Principal, role and scope cannot be updated.");
      }
      if (sameGrant && !sameName) {
        throw new ArmError(409, "RoleAssignmentExists", "The role assignment already exists.");
      }
    }
    checkGrant(request, assignment);
    int status = store.get(request.id()).isPresent() ? 200 : 201;
    store.lag(request.id(), request.lag(tenant.behaviour().assignmentLag));
    store.put(request.id(), assignment);
    return Response.json(status, assignment);
  }

  private void checkGrant(ArmRequest request, ObjectNode assignment) {
    var role = tenant.roles.store.visible(RoleDefinitions.key(role(assignment)));
    if (role.isEmpty()) {
      throw RoleDefinitions.missing(400, role(assignment));
    }
    if (!RoleDefinitions.assignableAt(role.get(), request.scope())) {
      throw new ArmError(
          400,
          "RoleAssignmentScopeNotAssignableToRoleDefinition",
          "The role is not available for assignment at the requested scope.");
    }
    if (!tenant.identities.knowsPrincipal(principal(assignment))) {
      throw new ArmError(
          400,
          "PrincipalNotFound",
          "Principal %s does not exist in the directory %s."
              .formatted(principal(assignment), tenant.id()));
    }
    if (store.under("/subscriptions/" + request.subscription()).size() >= MOST_IN_A_SUBSCRIPTION) {
      throw new ArmError(400, "RoleAssignmentLimitExceeded", "No more can be created.");
    }
  }

  private Response delete(ArmRequest request) {
    var id = request.id();
    var assignment = store.get(id);
    store.lag(id, request.lag(tenant.behaviour().assignmentLag));
    store.remove(id);
    return assignment.map(gone -> Response.json(200, gone)).orElse(Response.empty(204));
  }

  private static String scope(JsonNode assignment) {
    return assignment.at("/properties/scope").asText();
  }

  private static String principal(JsonNode assignment) {
    return assignment.at("/properties/principalId").asText();
  }

  private static String role(JsonNode assignment) {
    return Ids.name(assignment.at("/properties/roleDefinitionId").asText());
  }
}
