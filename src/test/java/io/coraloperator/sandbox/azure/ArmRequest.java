package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Request;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A request to Resource Manager, with its path taken apart.
 *
 * @param id the path, with no doubled slash
 * @param scope what comes before the last {@code /providers/}
 * @param segments what comes after it: the provider, then types and names in turn
 */
record ArmRequest(Request http, String id, String scope, List<String> segments) {
  private static final String PROVIDERS = "/providers/";

  static ArmRequest of(Request http) {
    var id = http.path().replaceAll("/+", "/");
    int split = Ids.lower(id).lastIndexOf(PROVIDERS);
    return split < 0
        ? new ArmRequest(http, id, "", List.of(("Microsoft.Resources" + id).split("/")))
        : new ArmRequest(
            http,
            id,
            id.substring(0, split),
            List.of(id.substring(split + PROVIDERS.length()).split("/")));
  }

  /** Whether the path ends in a name, and not in a collection or an action. */
  boolean named() {
    return segments.size() % 2 == 1;
  }

  String name() {
    return segments.getLast();
  }

  /** The last type in the path, such as agentPools. */
  String type() {
    return segments.get(segments.size() - (named() ? 2 : 1));
  }

  /** The id of the resource that this one, or this collection or action, is a child of. */
  String parent() {
    return Ids.parent(named() ? Ids.parent(id) : id);
  }

  /** GET, LIST, PUT, PATCH, POST or DELETE. */
  String verb() {
    return http.method().equals("GET") && !named() ? "LIST" : http.method();
  }

  /** A test's own request, which has no token, stands for one made long enough ago. */
  Duration lag(Duration usual) {
    return http.bearerToken().isPresent() ? usual : Duration.ZERO;
  }

  boolean writes() {
    return Set.of("PUT", "PATCH", "DELETE").contains(verb());
  }

  /** The role action that it needs, such as Microsoft.Authorization/roleAssignments/write. */
  String action() {
    var action = new StringBuilder(segments.getFirst());
    for (int i = 1; i < segments.size(); i += 2) {
      action.append('/').append(segments.get(i));
    }
    return action
        + switch (verb()) {
          case "GET", "LIST" -> "/read";
          case "POST" -> "/action";
          case "DELETE" -> "/delete";
          default -> "/write";
        };
  }

  /** Empty for a call to the tenant. */
  String subscription() {
    return segmentAfter("subscriptions", 1);
  }

  /** Empty outside a resource group. */
  String group() {
    return segmentAfter("resourceGroups", 3);
  }

  String filter() {
    return http.query().getOrDefault("$filter", "");
  }

  ObjectNode body() {
    return (ObjectNode) http.json();
  }

  ArmError unsupported() {
    return new ArmError(400, "InvalidResourceType", "Not simulated: " + verb() + " " + id);
  }

  private String segmentAfter(String label, int position) {
    var parts = id.split("/", -1);
    return parts.length > position + 1 && parts[position].equalsIgnoreCase(label)
        ? Ids.lower(parts[position + 1])
        : "";
  }
}
