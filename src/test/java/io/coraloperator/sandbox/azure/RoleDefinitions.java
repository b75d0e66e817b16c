package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Microsoft.Authorization/roleDefinitions: they belong to the tenant, but show only at their
 * scopes.
 */
final class RoleDefinitions {
  static final String TENANT = "/providers/Microsoft.Authorization/roleDefinitions";
  private static final Pattern BY_NAME = Pattern.compile("roleName eq '(.*)'");
  private static final Pattern SCOPE =
      Pattern.compile(
          "(?i)/subscriptions/[^/]+(/.+)?|/providers/Microsoft.Management/managementGroups/[^/]+");

  final Store store = new Store();
  private final Tenant tenant;

  RoleDefinitions(Tenant tenant) {
    this.tenant = tenant;
  }

  static String key(String idOrGuid) {
    return TENANT + "/" + Ids.name(idOrGuid);
  }

  /** Every management group here holds all of the tenant's subscriptions. */
  static boolean assignableAt(JsonNode role, String scope) {
    return scopes(role).stream().anyMatch(own -> isManagementGroup(own) || Ids.within(scope, own));
  }

  Response handle(ArmRequest request) {
    if (request.named() && !Ids.GUID.matcher(request.name()).matches()) {
      throw new ArmError(400, "InvalidRoleDefinitionId", "'" + request.name() + "' is no GUID.");
    }
    return switch (request.verb()) {
      case "LIST" -> list(request);
      case "GET" ->
          store
              .visible(key(request.name()))
              .filter(role -> assignableAt(role, request.scope()))
              .map(role -> Response.json(200, view(role, request)))
              .orElseThrow(() -> missing(404, request.name()));
      case "PUT" -> put(request);
      case "DELETE" -> delete(request);
      default -> throw request.unsupported();
    };
  }

  static ArmError missing(int status, String id) {
    return new ArmError(
        status,
        "RoleDefinitionDoesNotExist",
        "The specified role definition with ID '" + Ids.name(id) + "' does not exist.");
  }

  private Response list(ArmRequest request) {
    var byName = BY_NAME.matcher(request.filter());
    if (!byName.matches() && !Set.of("", "type eq 'CustomRole'").contains(request.filter())) {
      throw new ArmError(400, "UnsupportedQuery", "Unsupported filter: " + request.filter());
    }
    return tenant.page(
        request,
        store.allVisible().stream()
            .filter(role -> assignableAt(role, request.scope()))
            .filter(role -> !byName.matches() || roleName(role).equalsIgnoreCase(byName.group(1)))
            .map(role -> view(role, request))
            .toList());
  }

  private Response put(ArmRequest request) {
    var key = key(request.name());
    var role = Json.object().put("name", Ids.lower(request.name()));
    role.set(
        "properties", request.body().withObjectProperty("properties").put("type", "CustomRole"));
    role.put("id", request.id());
    checkScopes(request, role);
    if (store.under(TENANT).stream()
        .filter(other -> !other.get("name").equals(role.get("name")))
        .anyMatch(other -> roleName(other).equalsIgnoreCase(roleName(role)))) {
      throw new ArmError(
          409,
          "RoleDefinitionWithSameNameExists",
          "A custom role with the same name already exists in this directory.");
    }
    if (tenant.assignments.scopesOf(key).anyMatch(used -> !assignableAt(role, used))) {
      throw new ArmError(
          409,
          "RoleScopeBeingRemovedContainsAssignments",
          "Role assignments were found under a scope that is being removed.");
    }
    store.lag(key, request.lag(tenant.behaviour().roleLag));
    store.put(key, role);
    return Response.json(201, view(role, request));
  }

  private void checkScopes(ArmRequest request, ObjectNode role) {
    var scopes = scopes(role);
    if (!scopes.stream().allMatch(SCOPE.asMatchPredicate())
        || scopes.size() > 2000
        || scopes.stream().filter(RoleDefinitions::isManagementGroup).count() > 1
        || !assignableAt(role, request.scope())) {
      throw new ArmError(400, "InvalidAssignableScopes", "Invalid assignable scopes " + scopes);
    }
    var before = store.get(key(request.name())).map(RoleDefinitions::scopes).orElse(List.of());
    for (var scope : Stream.concat(scopes.stream(), before.stream()).toList()) {
      if (!isManagementGroup(scope) && !tenant.has(scope.split("/", -1)[2])) {
        throw new ArmError(403, "LinkedAuthorizationFailed", "Unknown linked scope " + scope);
      }
      if (request.http().bearerToken().isPresent()) {
        tenant.application().authorize(request.action(), scope);
      }
    }
  }

  private Response delete(ArmRequest request) {
    var key = key(request.name());
    if (tenant.assignments.scopesOf(key).findAny().isPresent()) {
      throw new ArmError(409, "RoleDefinitionHasAssignments", "The role is still assigned.");
    }
    var role = store.get(key);
    store.lag(key, request.lag(tenant.behaviour().roleLag));
    store.remove(key);
    return role.map(gone -> Response.json(200, view(gone, request))).orElse(Response.empty(204));
  }

  /** A role's id starts with whichever subscription it was asked for in. */
  private static ObjectNode view(ObjectNode role, ArmRequest request) {
    var prefix = request.subscription().isEmpty() ? "" : "/subscriptions/" + request.subscription();
    return role.deepCopy()
        .put("id", prefix + key(role.path("name").asText()))
        .put("type", "Microsoft.Authorization/roleDefinitions");
  }

  private static String roleName(JsonNode role) {
    return role.at("/properties/roleName").asText();
  }

  private static List<String> scopes(JsonNode role) {
    return Ids.texts(role.at("/properties/assignableScopes"));
  }

  private static boolean isManagementGroup(String scope) {
    return Ids.within(scope, "/providers/Microsoft.Management");
  }
}
