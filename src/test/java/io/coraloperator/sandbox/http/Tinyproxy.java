package io.coraloperator.sandbox.http;

import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The real tinyproxy, with a password. It hands each tunnel to a {@link TunnelProxy}, which stands
 * in for DNS.
 */
public final class Tinyproxy implements AutoCloseable {
  public static final String USER = "operator";
  public static final String PASSWORD = "canary-proxy-password";

  private final int port = Child.freePort();
  private final TunnelProxy names = new TunnelProxy();
  private final Path log;
  private final Child process;

  public Tinyproxy(Workspace workspace) throws IOException {
    log = workspace.write("tinyproxy.log", "");
    var config =
        workspace.write(
            "tinyproxy.conf",
            """
 Port %d
 Listen 127.0.0.1
 MaxClients 200
 LogLevel Connect
 BasicAuth %s %s
 Upstream http %s
 """
                .formatted(port, USER, PASSWORD, URI.create(names.url()).getAuthority()));
    process = new Child(List.of("tinyproxy", "-d", "-c", config.toString()), Map.of(), log);
    process.awaitStarted(
        () -> {
          try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
          }
        });
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public String urlWithPassword() {
    return url().replace("://", "://%s:%s@".formatted(USER, PASSWORD));
  }

  /** Gives the server a name that only this proxy resolves, and returns its URL under that name. */
  public URI publish(String name, URI server) {
    var named =
        URI.create(server.toString().replace(server.getHost(), name + "." + Server.PROXIED_DOMAIN));
    names.route(named, server);
    return named;
  }

  /** The published names that its log has a request for. */
  public Set<String> askedFor() {
    return Pattern.compile("CONNECT (\\w+)[.]")
        .matcher(Child.read(log))
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toSet());
  }

  @Override
  public void close() throws IOException {
    process.close();
    names.close();
  }
}
