package io.coraloperator.cloud.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The one HTTP client behind every Azure call. */
public final class Transport {
  /** For one call with all its pages, or for one token. */
  public static final Duration DEADLINE = Duration.ofSeconds(30);

  static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  private Transport() {}

  static HttpClient create(SSLContext tls) {
    return new JdkHttpClientBuilder(java.net.http.HttpClient.newBuilder().sslContext(tls))
        .executor(THREADS)
        .connectionTimeout(Duration.ofSeconds(10))
        .responseTimeout(DEADLINE)
        .build();
  }

  /** The problem that a failure amounts to if no answer came, in words that stay the same. */
  static Optional<Problem> noAnswer(String endpoint, Throwable error) {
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
