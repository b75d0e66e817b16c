package io.coraloperator.sandbox.http;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CancellationException;

/** The JDK's HTTP client with no proxy and no checked exceptions. */
public final class Client implements AutoCloseable {
  private final HttpClient http;

  /** For plain HTTP. */
  public Client() {
    this(HttpClient.newBuilder());
  }

  public Client(Pki trusted) {
    this(HttpClient.newBuilder().sslContext(trusted.clientContext()));
  }

  private Client(HttpClient.Builder builder) {
    http = // Handing each reply to another thread would cost more than reading it.
        builder
            .executor(Runnable::run)
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
  }

  public HttpResponse<String> get(URI uri) {
    return send(HttpRequest.newBuilder(uri));
  }

  public HttpResponse<String> send(HttpRequest.Builder request) {
    return send(request, HttpResponse.BodyHandlers.ofString());
  }

  public <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    try {
      return http.send(request.build(), body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted");
    }
  }

  @Override
  public void close() {
    http.shutdownNow();
  }
}
