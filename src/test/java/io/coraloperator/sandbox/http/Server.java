package io.coraloperator.sandbox.http;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;

/** An HTTP or HTTPS server on a free loopback port. */
public final class Server implements AutoCloseable {
  /** Its names resolve nowhere, so only a proxy that knows them can reach a server by one. */
  public static final String PROXIED_DOMAIN = "sandbox.invalid";

  private static final String LOCAL = "127.0.0.1";
  private static final int BACKLOG = 512;
  private static final long CHUNKED = 0;
  private static final long NO_BODY = -1;

  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    // A client that reuses a connection just as it is closed would see a fault that nobody asked
    // for.
    System.setProperty("sun.net.httpserver.idleInterval", "3600");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "4096");
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Function<Request, Response> handler;
  private final URI uri;

  /** Thrown by a handler to close the connection with no reply. */
  public static final class NoReply extends RuntimeException {}

  private Server(HttpServer server, String host, Function<Request, Response> handler)
      throws IOException {
    this.server = server;
    this.handler = handler;
    server.bind(new InetSocketAddress(InetAddress.ofLiteral(host), 0), BACKLOG);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
    var scheme = server instanceof HttpsServer ? "https" : "http";
    uri = URI.create(scheme + "://" + host + ":" + server.getAddress().getPort());
  }

  public static Server http(Function<Request, Response> handler) {
    try {
      return new Server(HttpServer.create(), LOCAL, handler);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** On 127.0.0.1, with a certificate from the given authority. */
  public static Server https(Pki pki, Function<Request, Response> handler) {
    return https(
        LOCAL, pki.serverContext(LOCAL, "localhost", "*." + PROXIED_DOMAIN), false, handler);
  }

  public static Server https(
      String address,
      SSLContext tls,
      boolean askForClientCertificate,
      Function<Request, Response> handler) {
    try {
      var server = HttpsServer.create();
      server.setHttpsConfigurator(
          new HttpsConfigurator(tls) {
            @Override
            public void configure(HttpsParameters connection) {
              var parameters = tls.getDefaultSSLParameters();
              parameters.setWantClientAuth(askForClientCertificate);
              connection.setSSLParameters(parameters);
            }
          });
      return new Server(server, address, handler);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Scheme, address and port, with no trailing slash. */
  public URI uri() {
    return uri;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws IOException {
    var request =
        new Request(
            exchange.getRequestMethod(),
            exchange.getRequestURI(),
            exchange.getRequestHeaders(),
            exchange.getRequestBody().readAllBytes(),
            clientName(exchange));
    var response = answer(request);
    response.headers().forEach(exchange.getResponseHeaders()::set);
    try (exchange) {
      if (response.stream().isPresent()) {
        exchange.sendResponseHeaders(response.status(), CHUNKED);
        relay(response.stream().get(), exchange);
      } else if (request.method().equals("HEAD")) {
        exchange.getResponseHeaders().set("Content-Length", "" + response.body().length);
        exchange.sendResponseHeaders(response.status(), NO_BODY);
      } else if (response.body().length == 0) {
        exchange.sendResponseHeaders(response.status(), NO_BODY);
      } else {
        exchange.sendResponseHeaders(response.status(), response.body().length);
        exchange.getResponseBody().write(response.body());
      }
    }
  }

  private Response answer(Request request) {
    try {
      return handler.apply(request);
    } catch (NoReply e) {
      throw e;
    } catch (RuntimeException e) {
      System.getLogger("sandbox")
          .log(System.Logger.Level.ERROR, "Failed on " + request.method() + " " + request.uri(), e);
      return Response.text(500, "The simulator failed: " + e);
    }
  }

  private static void relay(InputStream stream, HttpExchange exchange) throws IOException {
    try (stream) {
      var out = exchange.getResponseBody();
      var buffer = new byte[16_384];
      out.flush();
      for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
        out.write(buffer, 0, count);
        out.flush();
      }
    }
  }

  private static Optional<String> clientName(HttpExchange exchange) {
    if (!(exchange instanceof HttpsExchange https)) {
      return Optional.empty();
    }
    try {
      return Optional.of(https.getSSLSession().getPeerPrincipal().getName().replace("CN=", ""));
    } catch (SSLPeerUnverifiedException noCertificate) {
      return Optional.empty();
    }
  }
}
