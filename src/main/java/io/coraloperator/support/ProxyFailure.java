package io.coraloperator.support;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The proxy opened no tunnel, so nothing was heard of the server. The message names the cure. */
public final class ProxyFailure extends IOException {
  /** How the JDK reports any answer but 407. */
  private static final Pattern JDK_REFUSAL = Pattern.compile("Tunnel failed, got: (\\d{3})");

  private ProxyFailure(String message) {
    super(message);
  }

  public static ProxyFailure answered(ConnectProxy proxy, String host, int status) {
    String cure =
        status == 401 || status == 407
            ? "Check the proxy's user and password."
            : "Allow that host in the proxy, or add it to NO_PROXY.";
    return new ProxyFailure(
        "The proxy %s answered %d when asked for %s. %s".formatted(proxy, status, host, cure));
  }

  /** What a failure of a call through the proxy says of the proxy, or else that failure. */
  public static Throwable behind(Throwable failure, ConnectProxy proxy, String host) {
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (cause instanceof HttpTimeoutException) {
        break;
      }
      Matcher refusal = JDK_REFUSAL.matcher(String.valueOf(cause.getMessage()));
      if (refusal.find()) {
        return answered(proxy, host, Integer.parseInt(refusal.group(1)));
      }
      if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
        return new ProxyFailure(
            "The proxy %s cannot be reached. Check HTTPS_PROXY, and the network path to it."
                .formatted(proxy));
      }
    }
    return failure;
  }

  /** The message of one that is among the causes. */
  public static Optional<String> in(Throwable failure) {
    return Optional.ofNullable(ExceptionUtils.throwableOfType(failure, ProxyFailure.class))
        .map(Throwable::getMessage);
  }
}
