package io.coraloperator.sandbox.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A compute instance: its metadata service, on loopback, and the sessions that it gets for its
 * certificate.
 */
public final class Instance implements AutoCloseable {
  static final String FEDERATION = "/v1/x509";

  private final Pki authority = Pki.rsa("instances");
  private final Pki.Identity identity;
  private final Server metadata = Server.http(this::metadata);
  private final Map<String, PublicKey> sessions = new ConcurrentHashMap<>();

  Instance(String tenancy) {
    identity = authority.client("instance,OU=opc-tenant:" + tenancy);
  }

  public String metadataUrl() {
    return metadata.uri() + "/opc/v2/";
  }

  /** Never 404, on which the SDK would turn to the real address of the service's first version. */
  private Response metadata(Request request) {
    if (!request.bearerToken().equals(Optional.of("Oracle"))) {
      return Response.empty(401);
    }
    return Response.text(
        200,
        switch (request.path().replaceFirst(".*/", "")) {
          case "cert.pem" -> identity.certificatePem();
          case "key.pem" -> identity.keyPem();
          case "intermediate.pem" -> authority.caPem();
          default -> "iad";
        });
  }

  /** Empty for a request that this instance's certificate has not signed. */
  Optional<Response> federate(Request request) {
    return Signature.of(request)
        .filter(signature -> signature.holds(request, identity.keys().getPublic()))
        .map(
            _ -> {
              RSAPublicKey key = publicKey(request.json().path("publicKey").asText());
              var jwk =
                  Json.object()
                      .put("kty", "RSA")
                      .put("kid", "session")
                      .put("n", part(key.getModulus().toByteArray()))
                      .put("e", part(key.getPublicExponent().toByteArray()));
              var claims =
                  Json.object()
                      .put("exp", Instant.now().plus(Duration.ofMinutes(20)).getEpochSecond())
                      .put("jwk", jwk.toString());
              String token =
                  Stream.of("{\"alg\":\"RS256\"}", claims.toString(), "signature")
                      .map(text -> part(text.getBytes(UTF_8)))
                      .collect(joining("."));
              sessions.put("ST$" + token, key);
              return Response.json(200, Json.object().put("token", token));
            });
  }

  boolean signed(Request request) {
    return Signature.of(request)
        .filter(
            signature ->
                sessions.containsKey(signature.keyId())
                    && signature.holds(request, sessions.get(signature.keyId())))
        .isPresent();
  }

  private static String part(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  private static RSAPublicKey publicKey(String encoded) {
    try {
      return (RSAPublicKey)
          KeyFactory.getInstance("RSA")
              .generatePublic(new X509EncodedKeySpec(Base64.getDecoder().decode(encoded)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    metadata.close();
  }
}
