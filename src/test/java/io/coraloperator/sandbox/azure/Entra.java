package io.coraloperator.sandbox.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Traffic;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Entra ID's token endpoint, for the client credentials grant. */
final class Entra {
  static final String AKS_AUDIENCE = "6dae42f8-4368-4678-94ff-3960e28e3630";
  private static final Pattern TOKEN_PATH = Pattern.compile("/+([^/]+)/oauth2/v2.0/token");
  private static final String DEFAULT_SCOPE = "/.default";

  private final Traffic traffic;
  private final Map<String, Tenant> tenants;
  private final Map<String, Grant> issued = new ConcurrentHashMap<>();

  record Grant(Tenant tenant, String audience, Instant expiry, InstantSource clock) {}

  Entra(Traffic traffic, Map<String, Tenant> tenants) {
    this.traffic = traffic;
    this.tenants = tenants;
  }

  /** What a token stands for, if it was issued here and has not expired. */
  Optional<Grant> verify(String token) {
    return Optional.ofNullable(issued.get(token))
        .filter(g -> g.expiry().isAfter(g.clock().instant()));
  }

  Response handle(Request request) {
    var path = TOKEN_PATH.matcher(request.path());
    if (!path.matches() || !request.method().equals("POST")) {
      return Response.text(404, "Not simulated: " + request.method() + " " + request.path());
    }
    var tenant = Ids.lower(path.group(1));
    var audience =
        Stream.of(request.form().getOrDefault("scope", "").split(" "))
            .filter(scope -> scope.endsWith(DEFAULT_SCOPE))
            .map(scope -> scope.replace(DEFAULT_SCOPE, "").replaceAll("/+$", ""))
            .findFirst()
            .orElse("");
    return traffic.handle(
        new Call("entra", "token", tenant, audience, false),
        request,
        () -> issue(tenants.get(tenant), audience, request.form()));
  }

  private Response issue(Tenant tenant, String audience, Map<String, String> form) {
    if (tenant == null) {
      return refuse(400, "invalid_request", "AADSTS90002: Tenant not found.");
    }
    var application = tenant.application();
    if (!application.clientId().equalsIgnoreCase(form.get("client_id"))) {
      return refuse(400, "unauthorized_client", "AADSTS700016: Application was not found.");
    }
    if (form.containsKey("client_assertion")) {
      if (!application.federatedToken().equals(form.get("client_assertion"))) {
        return refuse(400, "invalid_request", "AADSTS70021: No matching federated identity.");
      }
    } else if (!application.secret().equals(form.get("client_secret"))) {
      return refuse(401, "invalid_client", "AADSTS7000215: Invalid client secret provided.");
    }
    if (audience.isEmpty()) {
      return refuse(400, "invalid_scope", "AADSTS1002012: The scope must end in /.default.");
    }
    var lifetime = tenant.behaviour().tokenLifetime;
    // The SDK keeps a token of the usual hour by the wall clock, so only a shorter one ages with
    // the test's.
    InstantSource clock = lifetime.toHours() == 0 ? SandboxClock::now : InstantSource.system();
    var grant = new Grant(tenant, audience, clock.instant().plus(lifetime), clock);
    var claims =
        Json.object()
            .put("aud", audience)
            .put("tid", tenant.id())
            .put("appid", application.clientId())
            .put("oid", application.objectId())
            .put("exp", grant.expiry().getEpochSecond());
    var token = part("{\"typ\":\"JWT\"}") + "." + part(claims) + "." + part(UUID.randomUUID());
    issued.put(token, grant);
    return Response.json(
        200,
        Json.object()
            .put("token_type", "Bearer")
            .put("expires_in", lifetime.toSeconds())
            .put("access_token", token));
  }

  private static String part(Object content) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(content.toString().getBytes(UTF_8));
  }

  private static Response refuse(int status, String error, String description) {
    var trace =
        " Trace ID: %s Correlation ID: %s Timestamp: %s"
            .formatted(UUID.randomUUID(), UUID.randomUUID(), Instant.now());
    return Response.json(
        status, Json.object().put("error", error).put("error_description", description + trace));
  }
}
