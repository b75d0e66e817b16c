package io.coraloperator.sandbox.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Tinyproxy;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;

/**
 * The real registry, behind a proxy, with bearer tokens from an issuer of ours that asks for a
 * password.
 */
public final class DockerRegistry implements AutoCloseable {
  public static final String USER = "reader";
  public static final String PASSWORD = "canary-registry-password";

  private final Pki authority = Pki.rsa("tokens");
  private final Pki.Identity signer = authority.client("issuer");
  private final Workspace workspace;
  private final Tinyproxy proxy;
  private final Server issuer;
  private final Child process;
  private final String host;

  public DockerRegistry(Workspace workspace, Pki pki, Tinyproxy proxy) {
    this.workspace = workspace;
    this.proxy = proxy;
    issuer = Server.https(pki, this::issue);
    var address = URI.create("https://127.0.0.1:" + Child.freePort());
    host = proxy.publish("registry", address).getAuthority();
    var tls = pki.server("127.0.0.1", "registry." + Server.PROXIED_DOMAIN);
    var config =
        workspace.write(
            "registry/config.yaml",
            """
 version: 0.1
 storage: {filesystem: {rootdirectory: '%s'}}
 http: {addr: '%s', tls: {certificate: '%s', key: '%s'}}
 auth: {token: {realm: '%s', service: registry, issuer: sandbox, rootcertbundle: '%s'}}
 """
                .formatted(
                    workspace.folder("registry/data"),
                    address.getAuthority(),
                    workspace.write("registry/tls.crt", tls.certificatePem()),
                    workspace.write("registry/tls.key", tls.keyPem()),
                    proxy.publish("tokens", issuer.uri()) + "/token",
                    workspace.write("registry/tokens.pem", authority.caPem())));
    process =
        new Child(
            List.of("docker-registry", "serve", config.toString()),
            Map.of(),
            workspace.path("registry.log"));
    try (var http = new Client(pki)) {
      process.awaitStarted(() -> http.get(address.resolve("/v2/")).statusCode() == 401);
    }
  }

  public String ociUrl() {
    return "oci://" + host + "/charts";
  }

  /** Pushes with real helm, and gives the digest that it prints. */
  public String push(Chart chart) throws IOException {
    var archive = Files.write(workspace.path("registry/" + chart.fileName()), chart.archive());
    var said =
        workspace.run(
            "sh",
            "-c",
            "HTTPS_PROXY=%s helm push '%s' %s --username %s --password %s 2>&1"
                .formatted(proxy.urlWithPassword(), archive, ociUrl(), USER, PASSWORD));
    return StringUtils.substringAfter(said, "Digest:").strip();
  }

  private Response issue(Request request) {
    boolean known =
        request
            .header("Authorization")
            .equals(
                Optional.of(
                    "Basic "
                        + Base64.getEncoder()
                            .encodeToString((USER + ":" + PASSWORD).getBytes(UTF_8))));
    long now = Instant.now().getEpochSecond();
    var claims =
        Json.object()
            .put("iss", "sandbox")
            .put("aud", "registry")
            .put("sub", USER)
            .put("nbf", now - 60)
            .put("exp", now + 300);
    // As at Docker Hub, a stranger gets a token too, which opens nothing.
    var access = claims.putArray("access");
    var scope = request.query().getOrDefault("scope", "").split(":", -1);
    if (known && scope.length == 3) {
      access
          .addObject()
          .put("type", scope[0])
          .put("name", scope[1])
          .putArray("actions")
          .add("pull")
          .add("push");
    }
    return Response.json(200, Json.object().put("token", Failable.get(() -> sign(claims))));
  }

  private String sign(JsonNode claims) throws GeneralSecurityException {
    var header = Json.object().put("typ", "JWT").put("alg", "RS256");
    header.putArray("x5c").add(signer.certificate().getEncoded());
    var encoder = Base64.getUrlEncoder().withoutPadding();
    var signed =
        Stream.of(header, claims)
            .map(part -> encoder.encodeToString(part.toString().getBytes(UTF_8)))
            .collect(joining("."));
    var rsa = Signature.getInstance("SHA256withRSA");
    rsa.initSign(signer.keys().getPrivate());
    rsa.update(signed.getBytes(UTF_8));
    return signed + "." + encoder.encodeToString(rsa.sign());
  }

  @Override
  public void close() {
    process.close();
    issuer.close();
  }
}
