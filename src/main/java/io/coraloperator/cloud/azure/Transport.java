package io.coraloperator.cloud.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.ConnectProxy;
import io.coraloperator.support.Egress;
import io.coraloperator.support.ProxyFailure;
import java.io.IOException;
import java.net.URI;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import reactor.core.publisher.Mono;

/** The one HTTP client behind every Azure call. */
public final class Transport {
  /** For one call with all its pages, or for one token. */
  public static final Duration DEADLINE = Duration.ofSeconds(30);

  static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  private Transport() {}

  static HttpClient create(Egress egress) {
    HttpClient http =
        new JdkHttpClientBuilder(egress.clientBuilder())
            .executor(THREADS)
            .connectionTimeout(Duration.ofSeconds(10))
            .responseTimeout(DEADLINE)
            .build();
    return egress.settings.proxy().isEmpty()
        ? http
        : request -> {
          URI server = URI.create(request.getUrl().toString());
          return egress
              .proxyFor(server)
              .map(proxy -> through(proxy, server, http, request))
              .orElseGet(() -> http.send(request));
        };
  }

  private static Mono<HttpResponse> through(
      ConnectProxy proxy, URI server, HttpClient http, HttpRequest request) {
    proxy
        .authorization()
        .ifPresent(value -> request.setHeader(HttpHeaderName.PROXY_AUTHORIZATION, value));
    return http.send(request)
        .onErrorMap(failure -> ProxyFailure.behind(failure, proxy, server.getHost()))
        .flatMap(
            response ->
                Egress.refusalIn(response.getStatusCode(), proxy, server)
                    .<Mono<HttpResponse>>map(Mono::error)
                    .orElseGet(() -> Mono.just(response)));
  }

  /** The problem that a failure amounts to if no answer came, in words that stay the same. */
  static Optional<Problem> noAnswer(String endpoint, Throwable error) {
    if (ProxyFailure.in(error).isPresent()) {
      return ProxyFailure.in(error).map(cause -> new Problem(Reason.CLOUD_UNAVAILABLE, cause));
    }
    if (ExceptionUtils.indexOfType(error, CertificateException.class) >= 0) {
      return Optional.of(
          new Problem(
              Reason.CLOUD_UNAVAILABLE,
              "The certificate of %s is not trusted. Check the address, or add its CA to the file that CORAL_CA_FILE names."
                  .formatted(endpoint)));
    }
    if (ExceptionUtils.indexOfType(error, IOException.class) >= 0
        || ExceptionUtils.indexOfType(error, TimeoutException.class) >= 0) {
      return Optional.of(
          new Problem(
              Reason.CLOUD_UNAVAILABLE,
              "%s did not answer. The operator keeps trying; if this lasts, check the address and the network."
                  .formatted(endpoint)));
    }
    return Optional.empty();
  }
}
