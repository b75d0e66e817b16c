package io.coraloperator.agent;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Egress;
import io.coraloperator.support.ProxyFailure;
import io.coraloperator.yaml.Yaml;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The two calls that the operator makes to Coral's control plane. */
@Singleton
final class ControlPlane {
  private static final Duration LOOK_UP_DEADLINE = Duration.ofSeconds(5);
  private static final Duration NOTIFY_DEADLINE = Duration.ofSeconds(30);
  private static final int LARGEST_REPLY = 1 << 20;

  /** What is known of a connect token. */
  enum TokenState {
    UNUSED,
    SPENT,
    EXPIRED,
    /** It never was one, or its hour has passed, whether or not it was used. */
    UNRECOGNISED,
    NO_ANSWER
  }

  private record Reply(int status, JsonNode body) {}

  private final Egress egress;

  ControlPlane(Egress egress) {
    this.egress = egress;
  }

  static String origin(String url) {
    return url.replaceFirst("(?<=[^/])/(?!/).*", "");
  }

  /** The chart wants an origin, and zoorikctl makes this call below /coral, so both are tried. */
  TokenState lookUp(String url, String token) {
    try {
      TokenState state = lookUpBelow(url, token);
      return state == TokenState.NO_ANSWER && !url.matches(".*/coral/*")
          ? lookUpBelow(origin(url) + "/coral", token)
          : state;
    } catch (IOException silence) {
      return TokenState.NO_ANSWER;
    }
  }

  private TokenState lookUpBelow(String url, String token) throws IOException {
    Reply reply = send("GET", url, "/install/v1/connect-token", token, LOOK_UP_DEADLINE);
    // The code tells this from a gateway's own 401.
    if (reply.status() == 401 && reply.body().path("code").asText().equals("unauthenticated")) {
      return TokenState.UNRECOGNISED;
    }
    return switch (reply.status() == 200 ? reply.body().path("phase").asText() : "") {
      case "REDEEMED" -> TokenState.SPENT;
      case "EXPIRED" -> TokenState.EXPIRED;
      case "" -> TokenState.NO_ANSWER;
      default -> TokenState.UNUSED;
    };
  }

  /** Whether the control plane has let the cluster go; false if it refuses for good. */
  boolean disconnect(String url, String credential) {
    Reply reply;
    try {
      reply = send("POST", url, "/agent/v1/disconnect", credential, NOTIFY_DEADLINE);
    } catch (IOException silence) {
      throw new Problem(
          Reason.CONTROL_PLANE_UNAVAILABLE,
          ProxyFailure.in(silence).map(cause -> cause + " ").orElse("")
              + "Coral's control plane at %s did not answer the disconnect. The release is kept until it does."
                  .formatted(url));
    }
    return reply.status() / 100 == 2
        || (reply.status() == 404
            && reply.body().path("code").asText().equals("cluster-not-registered"));
  }

  private Reply send(String method, String url, String path, String token, Duration deadline)
      throws IOException {
    HttpRequest.Builder request;
    try {
      request =
          HttpRequest.newBuilder(URI.create(url.replaceAll("/+$", "") + path))
              .method(method, HttpRequest.BodyPublishers.noBody())
              .headers(
                  "Authorization",
                  "Bearer " + token,
                  "Accept",
                  "application/json",
                  "User-Agent",
                  "coral-operator");
    } catch (IllegalArgumentException unsendable) {
      throw new IOException(unsendable);
    }
    HttpResponse<String> response =
        egress.send(
            request,
            HttpResponse.BodyHandlers.limiting(HttpResponse.BodyHandlers.ofString(), LARGEST_REPLY),
            deadline);
    if (response.statusCode() >= 500) {
      throw new IOException("HTTP " + response.statusCode());
    }
    return new Reply(response.statusCode(), json(response.body()));
  }

  private static JsonNode json(String body) {
    try {
      return Yaml.JSON.readTree(body);
    } catch (IOException notJson) {
      return MissingNode.getInstance();
    }
  }
}
