package io.coraloperator.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import io.vertx.core.Vertx;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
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

  /** For a server whose certificate may be for another name than its address. */
  KubernetesClientBuilder builder(
      Config config, Optional<String> serverName, Consumer<HttpClient.Builder> transport) {
    return builder(config, transport)
        .withHttpClientFactory(
            serverName.<HttpClient.Factory>map(name -> new ServerName(vertx, name)).orElse(http));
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
  KubernetesClient management(Config config) {
    return builder(config, _ -> {}).build();
  }

  void close(@Disposes KubernetesClient management) {
    management.close();
  }
}
