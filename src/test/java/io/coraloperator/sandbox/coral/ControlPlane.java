package io.coraloperator.sandbox.coral;

import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Coral's control plane: connect tokens, and the clusters that enrolled with them. */
public final class ControlPlane implements AutoCloseable {
  public static final String LOOK_UP = "GET /install/v1/connect-token";
  public static final String DISCONNECT = "POST /agent/v1/disconnect";

  private static final Duration LIFETIME = Duration.ofHours(1);

  private final Map<String, Token> tokens = new HashMap<>();
  private final Map<String, Enrolment> byCredential = new HashMap<>();
  private final Map<String, Enrolment> byToken = new HashMap<>();
  private final Set<String> jammed = new HashSet<>();
  private final Server server;

  private record Token(Instant expiry) {
    boolean expired() {
      return !SandboxClock.now().isBefore(expiry);
    }
  }

  private static final class Enrolment {
    final String clusterId = UUID.randomUUID().toString();
    boolean connected = true;
  }

  public ControlPlane(Traffic traffic, Pki pki) {
    server =
        Server.https(
            pki,
            request -> {
              var operation = request.method() + " " + request.path();
              var call = new Call("coral", operation, "", "", !request.method().equals("GET"));
              return traffic.handle(call, request, () -> answer(operation, request));
            });
  }

  public String url() {
    return server.uri().toString();
  }

  /** By its address, or by its name behind a proxy. */
  public boolean isAt(String other) {
    return url().equals(other)
        || url().replace("127.0.0.1", "coral." + Server.PROXIED_DOMAIN).equals(other);
  }

  /** As the console does: good for one use within an hour. */
  public synchronized String issueToken() {
    var token = "zoorik_v1_" + randomHex();
    tokens.put(token, new Token(SandboxClock.now().plus(LIFETIME)));
    return token;
  }

  /** The token has just expired: a look-up says so. */
  public synchronized void expire(String token) {
    tokens.replace(token, new Token(SandboxClock.now()));
  }

  /** The token expired long ago: a look-up is refused. */
  public synchronized void forget(String token) {
    tokens.remove(token);
  }

  /** No agent gets through with this token, though it is good. */
  public synchronized void jam(String token) {
    jammed.add(token);
  }

  /** As an agent does. Gives a credential, unless the token is unknown, expired or spent. */
  public synchronized Optional<String> redeem(String token) {
    if (!tokens.containsKey(token)
        || tokens.get(token).expired()
        || isRedeemed(token)
        || jammed.contains(token)) {
      return Optional.empty();
    }
    var credential = "zoorik_agent_" + randomHex();
    var enrolment = new Enrolment();
    byToken.put(token, enrolment);
    byCredential.put(credential, enrolment);
    return Optional.of(credential);
  }

  public synchronized boolean isRedeemed(String token) {
    return byToken.containsKey(token);
  }

  /** Whether the console lists the cluster that has this agent credential. */
  public synchronized boolean isConnected(String credential) {
    return byCredential.containsKey(credential) && byCredential.get(credential).connected;
  }

  private synchronized Response answer(String operation, Request request) {
    var bearer = request.bearerToken().orElse("");
    return switch (operation) {
      case LOOK_UP, "GET /coral/install/v1/connect-token" -> lookUp(bearer);
      case DISCONNECT -> disconnect(bearer);
      default -> problem(404, "not-found");
    };
  }

  private Response lookUp(String bearer) {
    var token = tokens.get(bearer);
    if (token == null) {
      return problem(401, "unauthenticated");
    }
    var status = Json.object().put("orgId", "sandbox").put("expiresAt", token.expiry().toString());
    if (isRedeemed(bearer)) {
      status.put("phase", "REDEEMED").put("clusterId", byToken.get(bearer).clusterId);
    } else {
      // The real name of an unused token's phase is not public.
      status.put("phase", token.expired() ? "EXPIRED" : "PENDING");
    }
    return Response.json(200, status);
  }

  private Response disconnect(String credential) {
    if (!byCredential.containsKey(credential)) {
      return problem(401, "unauthenticated");
    }
    if (!isConnected(credential)) {
      return problem(404, "cluster-not-registered");
    }
    byCredential.get(credential).connected = false;
    return Response.empty(204);
  }

  private static Response problem(int status, String code) {
    return Response.json(status, Json.object().put("code", code).put("status", status))
        .withHeader("Content-Type", "application/problem+json");
  }

  private static String randomHex() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  @Override
  public void close() {
    server.close();
  }
}
