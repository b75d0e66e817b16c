package io.coraloperator.kube;

import io.coraloperator.support.ConnectProxy;
import io.coraloperator.support.Egress;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Builds the clients of the management cluster and of every target. All share Quarkus's one event
 * loop: across two, the client can miss a quick reply and wait out its deadline.
 */
@Singleton
public final class KubernetesClients {
  private final Vertx vertx;
  private final HttpClient.Factory http;
  private final KubernetesSerialization serialization;

  KubernetesClients(Vertx vertx, KubernetesSerialization serialization) {
    this.vertx = vertx;
    this.http = new VertxHttpClientFactory(vertx);
    this.serialization = serialization;
  }

  /** For a process that has no Quarkus, and ends without closing them. */
  public static KubernetesClients standalone() {
    System.setProperty("vertx.disableDnsResolver", "true");
    return new KubernetesClients(
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setUseDaemonThread(true)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false))),
        new KubernetesSerialization());
  }

  /**
   * For a server that may be behind a proxy, or have a certificate for another name than its
   * address.
   */
  KubernetesClientBuilder builder(
      Config config,
      Optional<String> serverName,
      Optional<ConnectProxy> proxy,
      Consumer<HttpClient.Builder> transport) {
    return builder(config, transport)
        .withHttpClientFactory(
            serverName.isEmpty() && proxy.isEmpty() ? http : new Route(vertx, serverName, proxy));
  }

  public KubernetesClientBuilder builder(Config config, Consumer<HttpClient.Builder> transport) {
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withHttpClientFactory(http)
        .withKubernetesSerialization(serialization)
        .withHttpClientBuilderConsumer(
            builder ->
                transport.accept(
                    builder
                        .addOrReplaceInterceptor("deadline", new BodyDeadline())
                        // It copies every body, and at the finest level
                        // would log tokens and Secrets.
                        .addOrReplaceInterceptor("HttpLogging", null)));
  }

  @Produces
  @Singleton
  KubernetesClient management(Config config, Egress egress) {
    if (egress.settings.proxy().isEmpty()) {
      return builder(config, _ -> {}).build();
    }
    // The client has read the same variables, by rules of its own.
    config.setHttpsProxy(null);
    config.setHttpProxy(null);
    config.setNoProxy(new String[0]);
    return builder(
            config, Optional.empty(), egress.proxyFor(URI.create(config.getMasterUrl())), _ -> {})
        .build();
  }

  void close(@Disposes KubernetesClient management) {
    management.close();
  }
}
