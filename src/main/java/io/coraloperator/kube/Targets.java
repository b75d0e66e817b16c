package io.coraloperator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Waits;
import io.coraloperator.support.ConnectProxy;
import io.coraloperator.support.Egress;
import io.coraloperator.support.Trust;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.TrustManager;

/**
 * Opens connections to target clusters. They share one set of HTTP threads, and last for a
 * reconcile.
 */
@Singleton
public final class Targets {
  private static final Duration CONNECT_DEADLINE = Duration.ofSeconds(5);
  private static final Duration REQUEST_DEADLINE = Duration.ofSeconds(15);

  private final KubernetesClients clients;

  private final Egress egress;

  Targets(KubernetesClients clients, Egress egress) {
    this.clients = clients;
    this.egress = egress;
  }

  /** For a process that has no Quarkus. */
  public static Targets standalone(Egress egress) {
    return new Targets(KubernetesClients.standalone(), egress);
  }

  /**
   * Connects, and checks that the credentials are accepted.
   *
   * @param advice names the principal, and how to give it rights in the cluster
   */
  public Target open(ClusterAccess given, Supplier<String> advice, RunContext context) {
    ClusterAccess access = given.through(route(given.server(), given.proxy()));
    Stream.of(access.token(), access.clientKey())
        .filter(Objects::nonNull)
        .forEach(context.redactor()::hide);
    KubernetesClient client = client(access);
    context.onClose(client::close);
    var target = new Target(access, client, advice);
    Waits.mayHang(target::uid);
    return target;
  }

  /** Whether anything accepts a connection at this endpoint. */
  public boolean answers(String endpoint, Optional<ConnectProxy> ofAccount) {
    URI server = URI.create(endpoint);
    Optional<ConnectProxy> proxy = route(server, ofAccount);
    int port = server.getPort() == -1 ? 443 : server.getPort();
    if (proxy.isPresent()) {
      return !proxy.get().findsNothingAt(server.getHost(), port, CONNECT_DEADLINE);
    }
    try (var socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(server.getHost(), port), (int) CONNECT_DEADLINE.toMillis());
      return true;
    } catch (IOException silence) {
      return false;
    }
  }

  private Optional<ConnectProxy> route(URI server, Optional<ConnectProxy> ofAccount) {
    return ofAccount.or(() -> egress.proxyFor(server));
  }

  private KubernetesClient client(ClusterAccess access) {
    // Starting empty keeps the operator's own kubeconfig and service account out.
    Config config = Config.empty();
    config.setMasterUrl(access.endpoint() + "/");

    config.setOauthToken(access.token());
    config.setClientCertData(access.clientCertificate());
    config.setClientKeyData(access.clientKey());
    config.setConnectionTimeout((int) CONNECT_DEADLINE.toMillis());
    config.setRequestTimeout((int) REQUEST_DEADLINE.toMillis());
    config.setRequestRetryBackoffLimit(0);
    config.setHttp2Disable(true);
    config.setUserAgent("coral-operator");
    try {
      if (access.clientCertificate() != null) {
        config.setClientKeyAlgo(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(
                    new ByteArrayInputStream(access.clientCertificate().getBytes(UTF_8)))
                .getPublicKey()
                .getAlgorithm());
      }
      // The client would add the system's roots to the cluster's CA, which alone may vouch for it.
      var keys = SSLUtils.keyManagers(config);
      TrustManager[] roots = Trust.only(access.ca());
      return clients
          .builder(
              config,
              access.serverName(),
              access.proxy(),
              http ->
                  http.sslContext(keys, roots).addOrReplaceInterceptor("limit", new BodyLimit()))
          .withTaskExecutor(Thread::startVirtualThread)
          .build();
    } catch (GeneralSecurityException
        | IOException
        | KubernetesClientException
        | IllegalArgumentException e) {
      throw new Problem(
          Reason.INVALID_KUBECONFIG,
          "The CA, client certificate or key for %s cannot be read. Export the kubeconfig again; keys must be RSA or ECDSA, and not encrypted."
              .formatted(access));
    }
  }
}
