package io.coraloperator.support;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The operator's way out of its network: which proxy each call takes, and whom it trusts. */
@Singleton
public final class Egress {
  static {
    // The JDK would otherwise drop the proxy's password from a CONNECT. It reads this once.
    System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
  }

  private static final int PROXY_AUTHENTICATION_REQUIRED = 407;

  public final Trust trust;
  public final ProxySettings settings;
  private @Nullable HttpClient shared;

  @Inject
  Egress(Trust trust) {
    this(trust, ProxySettings.from(System.getenv()));
  }

  public Egress(Trust trust, ProxySettings settings) {
    this.trust = trust;
    this.settings = settings;
  }

  public Optional<ConnectProxy> proxyFor(URI server) {
    return settings.proxyFor(server);
  }

  /** Empty with no proxy, which leaves a client to its own defaults. */
  public Optional<ProxySelector> selector() {
    return settings
        .proxy()
        .map(
            _ ->
                new ProxySelector() {
                  @Override
                  public List<Proxy> select(URI server) {
                    return List.of(
                        proxyFor(server)
                            .map(
                                proxy ->
                                    new Proxy(
                                        Proxy.Type.HTTP,
                                        InetSocketAddress.createUnresolved(
                                            proxy.url().getHost(), proxy.url().getPort())))
                            .orElse(Proxy.NO_PROXY));
                  }

                  @Override
                  public void connectFailed(URI server, SocketAddress proxy, IOException failure) {}
                });
  }

  /**
   * Its requests must carry {@link ConnectProxy#AUTHORIZATION} themselves: with an authenticator,
   * the JDK turns a server's own 401 into an error.
   */
  public HttpClient.Builder clientBuilder() {
    HttpClient.Builder builder = HttpClient.newBuilder().sslContext(trust.sslContext());
    selector().ifPresent(builder::proxy);
    return builder;
  }

  /** A proxy's refusal is never the server's reply, and the JDK gives this one as if it were. */
  public static Optional<ProxyFailure> refusalIn(int status, ConnectProxy proxy, URI server) {
    return status == PROXY_AUTHENTICATION_REQUIRED
        ? Optional.of(ProxyFailure.answered(proxy, server.getHost(), status))
        : Optional.empty();
  }

  /** One call, whose whole reply must come within the deadline. */
  public <T> HttpResponse<T> send(
      HttpRequest.Builder builder, HttpResponse.BodyHandler<T> body, Duration deadline)
      throws IOException {
    URI server = builder.build().uri();
    Optional<ConnectProxy> proxy = proxyFor(server);
    proxy
        .flatMap(ConnectProxy::authorization)
        .ifPresent(value -> builder.setHeader(ConnectProxy.AUTHORIZATION, value));
    var call = shared().sendAsync(builder.timeout(deadline).build(), body);
    try {
      HttpResponse<T> response = call.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
      Optional<ProxyFailure> refusal =
          proxy.flatMap(through -> refusalIn(response.statusCode(), through, server));
      if (refusal.isPresent()) {
        throw refusal.get();
      }
      return response;
    } catch (ExecutionException failed) {
      Throwable cause = requireNonNull(failed.getCause());
      throw (proxy.isPresent() ? ProxyFailure.behind(cause, proxy.get(), server.getHost()) : cause)
              instanceof IOException known
          ? known
          : new IOException(cause);
    } catch (TimeoutException late) {
      throw new HttpTimeoutException("no answer in time");
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } finally {
      call.cancel(true);
    }
  }

  private synchronized HttpClient shared() {
    if (shared == null) {
      shared = clientBuilder().executor(Thread::startVirtualThread).build();
    }
    return shared;
  }
}
