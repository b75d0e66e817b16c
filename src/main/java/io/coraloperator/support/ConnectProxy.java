package io.coraloperator.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;

/**
 * An HTTP proxy that opens tunnels. TLS runs inside the tunnel, end to end.
 *
 * @param url without credentials, so that it may be shown
 */
public record ConnectProxy(URI url, Optional<Login> login) {
  /** A proxy that reports a failed connection uses a status from 500 up. */
  private static final String FAILED = "HTTP/1\\.\\d 5\\d\\d";

  private static final int STATUS_LENGTH = "HTTP/1.1 200".length();

  public static final String AUTHORIZATION = "Proxy-Authorization";

  /** For basic authentication. */
  public record Login(String username, String password) {
    @Override
    public String toString() {
      return username;
    }
  }

  /** The value of {@link #AUTHORIZATION}. */
  public Optional<String> authorization() {
    return login.map(
        user ->
            "Basic "
                + Base64.getEncoder()
                    .encodeToString((user.username() + ":" + user.password()).getBytes(UTF_8)));
  }

  /** With the credentials, as helm takes them. */
  public String secretUrl() {
    return "http://"
        + login
            .map(user -> encode(user.username()) + ":" + encode(user.password()) + "@")
            .orElse("")
        + url.getRawAuthority();
  }

  /**
   * Whether the proxy tries the server and gets no answer. A proxy that is down, or that refuses to
   * try, says nothing about the server.
   */
  public boolean findsNothingAt(String host, int port, Duration deadline) {
    try (var socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(url.getHost(), url.getPort()), (int) deadline.toMillis());
      socket.setSoTimeout((int) deadline.toMillis());
      String credentials =
          authorization().map(value -> AUTHORIZATION + ": " + value + "\r\n").orElse("");
      socket
          .getOutputStream()
          .write(
              "CONNECT %1$s:%2$d HTTP/1.1\r\nHost: %1$s:%2$d\r\n%3$s\r\n"
                  .formatted(host, port, credentials)
                  .getBytes(UTF_8));
      return reportsFailure(socket);
    } catch (IOException proxyIsDown) {
      return false;
    }
  }

  private static boolean reportsFailure(Socket socket) throws IOException {
    try {
      return new String(socket.getInputStream().readNBytes(STATUS_LENGTH), UTF_8).matches(FAILED);
    } catch (SocketTimeoutException stillTrying) {
      return true;
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
