package io.coraloperator.sandbox.aws;

import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What a pod finds on an EKS node, here on loopback: the Pod Identity agent, and the instance's
 * metadata with the role "node".
 */
public final class NodeServices implements AutoCloseable {
  public static final String POD_TOKEN = "pod-identity-token";
  private static final String AGENT = "/v1/credentials";
  private static final String ROLES = "/latest/meta-data/iam/security-credentials/";

  private final AwsAccount account;
  private final Server server = Server.http(this::answer);
  private final AtomicInteger metadataCalls = new AtomicInteger();
  private volatile String podRole;

  public NodeServices(AwsAccount account) {
    this.account = account;
  }

  public String agentUrl() {
    return server.uri() + AGENT;
  }

  public String metadataUrl() {
    return server.uri().toString();
  }

  public int metadataCalls() {
    return metadataCalls.get();
  }

  public void associate(String role) {
    podRole = role;
  }

  private Response answer(Request request) {
    if (request.path().equals(AGENT)) {
      return podRole != null && request.header("Authorization").equals(Optional.of(POD_TOKEN))
          ? keys(account.newSession(podRole, true))
          : Response.text(400, "AccessDeniedException");
    }
    metadataCalls.incrementAndGet();
    return switch (request.path()) {
      case ROLES -> Response.text(200, "node");
      case ROLES + "node" -> keys(account.newSession("node", false));
      default -> Response.text(200, "session");
    };
  }

  private static Response keys(Caller session) {
    return Response.json(
        200,
        Json.object()
            .put("AccessKeyId", session.accessKeyId())
            .put("SecretAccessKey", session.secretAccessKey())
            .put("Token", session.sessionToken())
            .put(
                "Expiration",
                Instant.now()
                    .plus(Duration.ofHours(6))
                    .truncatedTo(ChronoUnit.SECONDS)
                    .toString()));
  }

  @Override
  public void close() {
    server.close();
  }
}
