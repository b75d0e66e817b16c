package io.coraloperator.kube;

import io.coraloperator.support.ConnectProxy;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientBuilder;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.impl.VertxInternal;
import io.vertx.core.impl.VertxWrapper;
import io.vertx.core.net.ProxyOptions;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

/**
 * The way to an API server, where the client's own settings fall short: it has none for
 * tls-server-name, and mangles a proxy's password that holds a colon.
 */
final class Route extends VertxHttpClientFactory {
  private final Vertx vertx;
  private final Optional<String> serverName;

  Route(Vertx vertx, Optional<String> serverName, Optional<ConnectProxy> proxy) {
    super(vertx);
    this.vertx = proxy.map(through -> tunnelling(vertx, through)).orElse(vertx);
    this.serverName = serverName;
  }

  @Override
  public VertxHttpClientBuilder<VertxHttpClientFactory> newBuilder() {
    return new VertxHttpClientBuilder<>(this, vertx) {
      @Override
      public VertxHttpClientBuilder<VertxHttpClientFactory> sslContext(
          KeyManager[] keys, TrustManager[] roots) {
        super.sslContext(keys, roots);
        serverName.ifPresent(name -> sslContext = ServerName.in(sslContext, name));
        return this;
      }
    };
  }

  private static Vertx tunnelling(Vertx vertx, ConnectProxy proxy) {
    var tunnel = new ProxyOptions().setHost(proxy.url().getHost()).setPort(proxy.url().getPort());
    proxy
        .login()
        .ifPresent(user -> tunnel.setUsername(user.username()).setPassword(user.password()));
    return new VertxWrapper((VertxInternal) vertx) {
      @Override
      public HttpClient createHttpClient(HttpClientOptions options) {
        return super.createHttpClient(options.setProxyOptions(tunnel));
      }
    };
  }
}
