package io.coraloperator.cloud.aws;

import io.coraloperator.support.Egress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Sends a call through {@link Egress} if it takes the proxy. The SDK's own client cannot give a
 * password for a tunnel.
 */
record ProxiedHttp(SdkHttpClient direct, Egress egress, Duration deadline)
    implements SdkHttpClient {
  /** The JDK sets these itself, to the same values. */
  private static final Set<String> JDK_HEADERS =
      Set.of("host", "content-length", "connection", "expect");

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    if (egress.proxyFor(request.httpRequest().getUri()).isEmpty()) {
      return direct.prepareRequest(request);
    }
    return new ExecutableHttpRequest() {
      @Override
      public HttpExecuteResponse call() throws IOException {
        return send(request);
      }

      // The call ends at its own deadline.
      @Override
      public void abort() {}
    };
  }

  private HttpExecuteResponse send(HttpExecuteRequest call) throws IOException {
    SdkHttpRequest request = call.httpRequest();
    byte[] body =
        call.contentStreamProvider().isPresent()
            ? call.contentStreamProvider().get().newStream().readAllBytes()
            : new byte[0];
    var builder =
        HttpRequest.newBuilder(request.getUri())
            .version(HttpClient.Version.HTTP_1_1)
            .method(request.method().name(), HttpRequest.BodyPublishers.ofByteArray(body));
    request.forEachHeader(
        (name, values) -> {
          if (!JDK_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
            values.forEach(value -> builder.header(name, value));
          }
        });
    HttpResponse<byte[]> response =
        egress.send(builder, HttpResponse.BodyHandlers.ofByteArray(), deadline);
    return HttpExecuteResponse.builder()
        .response(
            SdkHttpResponse.builder()
                .statusCode(response.statusCode())
                .headers(response.headers().map())
                .build())
        .responseBody(AbortableInputStream.create(new ByteArrayInputStream(response.body())))
        .build();
  }

  @Override
  public void close() {
    direct.close();
  }
}
