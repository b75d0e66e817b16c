package io.coraloperator.sandbox.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;

/** Microsoft.ManagedIdentity/userAssignedIdentities. */
final class Identities {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w-]{2,127}");

  final Store store = new Store();
  private final Map<String, Instant> replicatedAt = new HashMap<>();
  private final Tenant tenant;

  Identities(Tenant tenant) {
    this.tenant = tenant;
  }

  boolean knowsPrincipal(String principalId) {
    return !replicatedAt
        .getOrDefault(Ids.lower(principalId), Instant.MAX)
        .isAfter(SandboxClock.now());
  }

  Response handle(ArmRequest request) {
    if (request.named() && !NAME.matcher(request.name()).matches()) {
      throw new ArmError(400, "BadRequest", "'" + request.name() + "' is not a valid name.");
    }
    return switch (request.verb()) {
      case "LIST" -> tenant.page(request, store.under(request.scope()));
      case "GET" -> Response.json(200, store.require(request.id()));
      case "PUT" -> put(request);
      case "PATCH" -> Response.json(200, retag(store.require(request.id()), request));
      case "DELETE" -> delete(request.id());
      default -> throw request.unsupported();
    };
  }

  private Response put(ArmRequest request) {
    var location = request.body().path("location").asText();
    if (location.isEmpty()) {
      throw new ArmError(400, "LocationRequired", "The location property is required.");
    }
    var existing = store.get(request.id());
    if (existing.isPresent()) {
      if (!existing.get().path("location").asText().equalsIgnoreCase(location)) {
        throw new ArmError(409, "InvalidResourceLocation", "It exists in another location.");
      }
      return Response.json(200, retag(existing.get(), request));
    }
    var principalId = UUID.randomUUID().toString();
    var identity =
        Json.object()
            .put("id", request.id().replace("/resourceGroups/", "/resourcegroups/"))
            .put("name", request.name())
            .put("type", "Microsoft.ManagedIdentity/userAssignedIdentities")
            .put("location", location);
    identity
        .putObject("properties")
        .put("tenantId", tenant.id())
        .put("principalId", principalId)
        .put("clientId", UUID.randomUUID().toString());
    store.put(request.id(), retag(identity, request));
    replicatedAt.put(
        principalId, SandboxClock.now().plus(request.lag(tenant.behaviour().principalLag)));
    return Response.json(201, identity);
  }

  /** PUT and PATCH both replace the whole set of tags. */
  private static ObjectNode retag(ObjectNode identity, ArmRequest request) {
    var tags = request.body().withObjectProperty("tags");
    Tags.check(tags);
    return identity.set("tags", tags);
  }

  /** Its credentials go with it. Its role assignments stay. */
  private Response delete(String id) {
    var identity = store.get(id);
    identity.ifPresent(gone -> replicatedAt.remove(gone.at("/properties/principalId").asText()));
    store.remove(id);
    tenant.credentials.store.removeUnder(id);
    return Response.empty(identity.isPresent() ? 200 : 204);
  }
}
