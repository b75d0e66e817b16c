package io.coraloperator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;

/** An HTTP proxy that opens tunnels to API servers. TLS runs inside the tunnel, end to end. */
public record ConnectProxy(URI url) {
  /** A proxy that reports a failed connection uses a status from 500 up. */
  private static final String FAILED = "HTTP/1\\.\\d 5\\d\\d";

  private static final int STATUS_LENGTH = "HTTP/1.1 200".length();

  /**
   * Whether the proxy tries the server and gets no answer. A proxy that is down, or that refuses to
   * try, says nothing about the server.
   */
  boolean findsNothingAt(String host, int port, Duration deadline) {
    try (var socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(url.getHost(), url.getPort()), (int) deadline.toMillis());
      socket.setSoTimeout((int) deadline.toMillis());
      socket
          .getOutputStream()
          .write(
              "CONNECT %1$s:%2$d HTTP/1.1\r\nHost: %1$s:%2$d\r\n\r\n"
                  .formatted(host, port)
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

  @Override
  public String toString() {
    return url.toString();
  }
}
