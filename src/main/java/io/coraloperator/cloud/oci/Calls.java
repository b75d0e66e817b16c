package io.coraloperator.cloud.oci;

import static java.util.Objects.requireNonNull;

import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.model.BmcException;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.Throttle;
import io.coraloperator.cloud.oci.pool.CycleModes;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.support.ProxyFailure;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientResponseContext;
import jakarta.ws.rs.client.ClientResponseFilter;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * One service in one region. Every call has a deadline, is counted, and fails as a {@link Problem}.
 */
public final class Calls<C> {
  /** For one call with all its pages. */
  static final Duration DEADLINE = Duration.ofSeconds(30);

  /** After a 429 that names no time. */
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  final C client;
  private final OciAccount account;
  private final String service;
  private final String url;
  private final CloudTraffic traffic;
  private final Throttle throttle;

  public Calls(
      Function<ClientConfigurator, C> newClient,
      OciAccount account,
      String service,
      String url,
      CloudTraffic traffic) {
    this.account = account;
    this.service = service;
    this.url = url;
    this.traffic = traffic;
    throttle =
        new Throttle(
            "OCI's %s service for CoralAccount %s".formatted(service, account.name),
            traffic.clock());
    client =
        newClient.apply(account.network.configurator(new RetryAfter(throttle), new CycleModes()));
  }

  /** The SDK's exception drops a response's headers, so this one is read on its way in. */
  private record RetryAfter(Throttle throttle) implements ClientResponseFilter {
    @Override
    public void filter(ClientRequestContext request, ClientResponseContext response) {
      if (response.getStatus() == 429) {
        int seconds = NumberUtils.toInt(response.getHeaderString("Retry-After"));
        var _ = throttle.close(Duration.ofSeconds(seconds));
      }
    }
  }

  public <T> T call(Operation operation, Function<C, T> call) {
    return find(operation, call).orElseThrow(() -> denied(operation));
  }

  /** Empty if OCI answers 404, which it does both for a missing object and for a missing right. */
  public <T> Optional<T> find(Operation operation, Function<C, T> call) {
    throttle.check();
    traffic.cloudCall(account.name, service);
    try {
      return Optional.of(withDeadline(() -> call.apply(client)));
    } catch (BmcException error) {
      if (error.getStatusCode() == 404) {
        return Optional.empty();
      }
      throw explain(operation, error);
    }
  }

  /** For work that seldom reaches OCI, and so is not counted. */
  <T> T guard(Operation operation, Supplier<T> desired) {
    try {
      return withDeadline(desired);
    } catch (BmcException error) {
      throw explain(operation, error);
    }
  }

  /** Reads every page. */
  public <T> List<T> list(Operation operation, Function<C, Iterable<T>> pages) {
    return call(
        operation, it -> StreamSupport.stream(pages.apply(it).spliterator(), false).toList());
  }

  public Problem denied(Operation operation) {
    return new Problem(
        Reason.CLOUD_ACCESS_DENIED,
        "%s is denied %s, or that does not exist in its tenancy; OCI answers both alike. Check the OCIDs, and grant it: Allow group GROUP to %s in COMPARTMENT."
            .formatted(account.login.principal(), operation, operation.right()));
  }

  /** The SDK's own time-outs are for each read, so a slow trickle would outlast them. */
  static <T> T withDeadline(Supplier<T> call) {
    Future<T> result = THREADS.submit(call::get);
    try {
      return result.get(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException failed) {
      throw ExceptionUtils.asRuntimeException(requireNonNull(failed.getCause()));
    } catch (TimeoutException late) {
      throw new BmcException(true, "no answer in time", late, null);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new BmcException(true, "interrupted", stopping, null);
    } finally {
      result.cancel(true);
    }
  }

  private Interruption explain(Operation operation, BmcException error) {
    int status = error.getStatusCode();
    String code = Objects.toString(error.getServiceCode(), "HTTP " + status);
    if (status == 429) {
      traffic.cloudThrottle(account.name, service);
      throttle.check();
      return throttle.close(PAUSE);
    }
    if (ProxyFailure.in(error).isPresent()) {
      return new Problem(Reason.CLOUD_UNAVAILABLE, ProxyFailure.in(error).get());
    }
    if (status < 0) {
      return new Problem(
          Reason.CLOUD_UNAVAILABLE,
          (ExceptionUtils.indexOfType(error, CertificateException.class) >= 0
                  ? "The certificate of %s is not trusted. Check the address, or add its CA to the file that CORAL_CA_FILE names."
                  : "%s did not answer. The operator keeps trying; if this lasts, check the address and the network.")
              .formatted(url));
    }
    if (status >= 500) {
      return new Problem(
          Reason.CLOUD_UNAVAILABLE,
          "OCI failed on %s (%s). The operator keeps trying.".formatted(operation, code));
    }
    if (status == 401) {
      return new Problem(
          Reason.CREDENTIALS_REJECTED,
          "%s was not authenticated by %s. Check that the API key is uploaded for that user, that the tenancy subscribes to the region, and the operator's clock."
              .formatted(account.login.principal(), url));
    }
    if (status == 403) {
      return denied(operation);
    }
    String said = error.getUnmodifiedMessage();
    // OKE also answers 409 Conflict to requests that can never work, so its words are passed on.
    return status == 409 || status == 412
        ? new StillWaiting(
            "OCI is not ready for %s (%s). The operator keeps trying. OCI said: %s"
                .formatted(operation, code, said))
        : new Problem(
            Reason.CLOUD_REJECTED,
            "OCI refused %s (%s): %s. Once that is corrected, the operator tries again at its next check."
                .formatted(operation, code, String.valueOf(said).replaceAll("\\.$", "")));
  }
}
