package io.coraloperator.sandbox.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Resource Manager's front door: checks who calls and how often, then routes by resource type. */
final class ResourceManager {
  private static final Set<String> AUDIENCES =
      Set.of("https://management.azure.com", "https://management.core.windows.net");

  private final Traffic traffic;
  private final Entra entra;
  private final Map<String, Tenant> tenants;
  private final Set<String> identitiesBeingWritten = ConcurrentHashMap.newKeySet();

  ResourceManager(Traffic traffic, Entra entra, Map<String, Tenant> tenants) {
    this.traffic = traffic;
    this.entra = entra;
    this.tenants = tenants;
  }

  Response handle(Request http) {
    var request = ArmRequest.of(http);
    var operation = request.verb() + " " + request.type();
    var call =
        new Call(
            "arm", operation, request.subscription(), Ids.lower(request.id()), request.writes());
    if (!request.writes() || !request.type().equalsIgnoreCase("federatedIdentityCredentials")) {
      return traffic.handle(call, http, () -> answer(request));
    }
    var identity = Ids.lower(request.parent());
    if (!identitiesBeingWritten.add(identity)) {
      return traffic.handle(call, http, () -> FederatedCredentials.CONCURRENT_WRITE);
    }
    try {
      return traffic.handle(call, http, () -> answer(request));
    } finally {
      identitiesBeingWritten.remove(identity);
    }
  }

  private Response answer(ArmRequest request) {
    try {
      var tenant = authenticate(request);
      if (!request.http().query().containsKey("api-version")) {
        throw new ArmError(400, "MissingApiVersionParameter", "api-version is required.");
      }
      synchronized (tenant) {
        var refusal = tenant.rates.refusal(request);
        if (refusal.isPresent()) {
          return refusal.get();
        }
        tenant.application().authorize(request.action(), request.id());
        var response = tenant.route(request);
        return tenant.behaviour().etags ? response : withoutEtags(response);
      }
    } catch (ArmError error) {
      return error.response();
    }
  }

  private Tenant authenticate(ArmRequest request) {
    var grant =
        request
            .http()
            .bearerToken()
            .flatMap(entra::verify)
            .orElseThrow(
                () -> new ArmError(401, "InvalidAuthenticationToken", "The token is invalid."));
    var tenant = grant.tenant();
    if (!AUDIENCES.contains(grant.audience())
        && !grant.audience().equals("https://" + request.http().header("Host").orElse(""))) {
      throw new ArmError(
          401, "InvalidAuthenticationTokenAudience", "Wrong audience '" + grant.audience() + "'.");
    }
    var subscription = request.subscription();
    if (!subscription.isEmpty() && !tenant.has(subscription)) {
      throw tenants.values().stream().anyMatch(other -> other.has(subscription))
          ? new ArmError(
              401, "InvalidAuthenticationTokenTenant", "The access token is from the wrong issuer.")
          : new ArmError(
              404,
              "SubscriptionNotFound",
              "The subscription '" + subscription + "' was not found.");
    }
    return tenant;
  }

  private static Response withoutEtags(Response response) {
    if (response.body().length == 0) {
      return response;
    }
    var body = Json.parse(response.text());
    while (body.findParent("eTag") instanceof ObjectNode tagged) {
      tagged.remove("eTag");
    }
    return new Response(response.status(), response.headers(), body.toString().getBytes(UTF_8));
  }
}
