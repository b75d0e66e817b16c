package io.coraloperator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.ConnectProxy;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.net.URI;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that is ever used to reach an API server. Certificates and keys are PEM. */
public record ClusterAccess(
    URI server,
    @Nullable String ca,
    @Nullable String token,
    @Nullable String clientCertificate,
    @Nullable String clientKey,
    Optional<String> serverName,
    Optional<ConnectProxy> proxy) {
  public ClusterAccess(
      URI server,
      @Nullable String ca,
      @Nullable String token,
      @Nullable String clientCertificate,
      @Nullable String clientKey) {
    this(server, ca, token, clientCertificate, clientKey, Optional.empty(), Optional.empty());
  }

  public ClusterAccess through(Optional<ConnectProxy> proxy) {
    return new ClusterAccess(server, ca, token, clientCertificate, clientKey, serverName, proxy);
  }

  /** The same cluster and CA, at another of its addresses. */
  public ClusterAccess at(URI other) {
    return new ClusterAccess(
        URI.create("https://" + other.getRawAuthority()),
        ca,
        token,
        clientCertificate,
        clientKey,
        serverName,
        proxy);
  }

  /** With the name that TLS asks for and verifies, in place of the address's host. */
  ClusterAccess named(Optional<String> name) {
    return new ClusterAccess(server, ca, token, clientCertificate, clientKey, name, proxy);
  }

  public static ClusterAccess withToken(URI server, @Nullable String ca, String token) {
    return new ClusterAccess(server, ca, token, null, null);
  }

  /** The server and CA of a kubeconfig that a cloud handed out, with no credentials. */
  public static ClusterAccess serverIn(String kubeconfig, String source) {
    JsonNode cluster =
        Yaml.parse(kubeconfig, source, Reason.INVALID_KUBECONFIG).at("/clusters/0/cluster");
    byte[] ca = Base64.getMimeDecoder().decode(cluster.path("certificate-authority-data").asText());
    return new ClusterAccess(
        URI.create(cluster.path("server").asText()), Text.of(ca), null, null, null);
  }

  /** The server in one spelling, whatever its letter case, default port or trailing slash. */
  public String endpoint() {
    return endpoint(server);
  }

  public static String endpoint(URI server) {
    String port = server.getPort() == -1 || server.getPort() == 443 ? "" : ":" + server.getPort();
    return "https://"
        + server.getHost().toLowerCase(Locale.ROOT)
        + port
        + server.getRawPath().replaceAll("/+$", "");
  }

  /** A kubeconfig that holds this and nothing else. */
  public String kubeconfig() {
    ObjectNode config =
        JsonNodeFactory.instance
            .objectNode()
            .put("apiVersion", "v1")
            .put("kind", "Config")
            .put("current-context", "target");
    config
        .putArray("clusters")
        .addObject()
        .put("name", "target")
        .putObject("cluster")
        .put("server", endpoint())
        .put("tls-server-name", serverName.orElse(null))
        .put("proxy-url", proxy.map(ConnectProxy::secretUrl).orElse(null))
        .put("certificate-authority-data", bytes(ca));
    config
        .putArray("users")
        .addObject()
        .put("name", "target")
        .putObject("user")
        .put("token", token)
        .put("client-certificate-data", bytes(clientCertificate))
        .put("client-key-data", bytes(clientKey));
    config
        .putArray("contexts")
        .addObject()
        .put("name", "target")
        .putObject("context")
        .put("cluster", "target")
        .put("user", "target");
    return config.toString();
  }

  private static byte @Nullable [] bytes(@Nullable String pem) {
    return pem == null ? null : pem.getBytes(UTF_8);
  }

  @Override
  public String toString() {
    return endpoint() + proxy.map(through -> " (through the proxy " + through + ")").orElse("");
  }
}
