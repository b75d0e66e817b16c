package io.coraloperator.sandbox.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A CONNECT proxy on loopback. It opens tunnels only along the routes that it is given. */
public final class TunnelProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final Map<String, URI> routes = new ConcurrentHashMap<>();

  private volatile String credentials;

  public TunnelProxy() throws IOException {
    listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    Thread.startVirtualThread(this::accept);
  }

  public String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /** Sends those who ask for one address to another. */
  public void route(URI asked, URI actual) {
    routes.put(asked.getAuthority(), actual);
  }

  public void requireLogin(String username, String password) {
    credentials =
        "Proxy-Authorization: Basic "
            + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
  }

  public void forbidAll() {
    routes.clear();
  }

  private void accept() {
    try {
      while (true) {
        var client = listener.accept();
        Thread.startVirtualThread(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client;
        var server = new Socket()) {
      // A client sends nothing more until it has the answer, so reading ahead loses nothing.
      var head =
          new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
              .lines()
              .takeWhile(line -> !line.isEmpty())
              .toList();
      var status =
          credentials != null && head.stream().noneMatch(credentials::equalsIgnoreCase)
              ? "407 Proxy Authentication Required"
              : connect(server, head.getFirst().split(" ", -1)[1]);
      client.getOutputStream().write(("HTTP/1.1 " + status + "\r\n\r\n").getBytes(UTF_8));
      if (status.startsWith("200")) {
        Thread.startVirtualThread(() -> copy(server, client));
        copy(client, server);
      }
    } catch (IOException hungUp) {
      // The tunnel ends with either side.
    }
  }

  private String connect(Socket server, String authority) {
    var route = routes.get(authority);
    if (route == null) {
      return "403 Forbidden";
    }
    try {
      server.connect(new InetSocketAddress(route.getHost(), route.getPort()));
      return "200 Connection established";
    } catch (IOException refused) {
      return "503 Service Unavailable";
    }
  }

  private static void copy(Socket from, Socket to) {
    try (to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException hungUp) {
      // The tunnel ends with either side.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
