package io.coraloperator.support;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/**
 * HTTPS_PROXY and NO_PROXY, read as Go reads them, so that helm and the operator agree on every
 * host.
 */
public record ProxySettings(Optional<ConnectProxy> proxy, List<String> exceptions) {
  public static final ProxySettings NONE = new ProxySettings(Optional.empty(), List.of());

  private static final Pattern HOST_AND_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");

  /** Loopback, and the management cluster's own services. */
  private static final List<String> ALWAYS_DIRECT =
      List.of("localhost", "127.0.0.0/8", "::1", ".svc", ".cluster.local");

  public static ProxySettings from(Map<String, String> environment) {
    Optional<ConnectProxy> proxy =
        variable(environment, "HTTPS_PROXY").map(url -> parse(url, environment));
    Stream<String> listed =
        Stream.of("NO_PROXY", "KUBERNETES_SERVICE_HOST")
            .flatMap(name -> variable(environment, name).stream())
            .flatMap(list -> Stream.of(list.split("[,\\s]+", -1)));
    return new ProxySettings(
        proxy,
        Stream.concat(listed, ALWAYS_DIRECT.stream())
            .filter(entry -> !entry.isEmpty())
            // Go takes a star only alone or before a dot.
            .map(entry -> entry.toLowerCase(Locale.ROOT).replaceFirst("^[*](?=\\w)", ""))
            .toList());
  }

  /** Empty for a server that is reached directly. */
  public Optional<ConnectProxy> proxyFor(URI server) {
    return proxy.filter(
        _ -> {
          String host = unbracketed(String.valueOf(server.getHost()).toLowerCase(Locale.ROOT));
          int port = server.getPort() == -1 ? 443 : server.getPort();
          return exceptions.stream().noneMatch(entry -> covers(entry, host, port));
        });
  }

  /** The same settings for a child process. An index may name a chart's archive by http://. */
  public Map<String, String> variables() {
    return proxy
        .map(ConnectProxy::secretUrl)
        .map(
            url ->
                Map.of(
                    "HTTPS_PROXY",
                    url,
                    "HTTP_PROXY",
                    url,
                    "NO_PROXY",
                    String.join(",", exceptions)))
        .orElse(Map.of());
  }

  private static boolean covers(String entry, String host, int port) {
    Matcher withPort = HOST_AND_PORT.matcher(entry);
    if (withPort.matches()) {
      return Integer.parseInt(withPort.group(2)) == port
          && covers(unbracketed(withPort.group(1)), host, port);
    }
    if (entry.contains("/")) {
      return inRange(entry, host);
    }
    if (address(host).isPresent()) {
      return entry.equals("*") || address(host).equals(address(entry));
    }
    String domain = Strings.CS.removeStart(entry, "*");
    return domain.isEmpty()
        || host.equals(domain)
        || host.endsWith(domain.startsWith(".") ? domain : "." + domain);
  }

  private static boolean inRange(String range, String host) {
    String[] parts = range.split("/", 2);
    try {
      return address(parts[0])
          .flatMap(
              first ->
                  address(host)
                      .map(
                          own ->
                              new IpSubnetFilterRule(
                                      first, Integer.parseInt(parts[1]), IpFilterRuleType.ACCEPT)
                                  .matches(new InetSocketAddress(own, 0))))
          .orElse(false);
    } catch (IllegalArgumentException notARange) {
      return false;
    }
  }

  private static Optional<InetAddress> address(String text) {
    try {
      return Optional.of(InetAddress.ofLiteral(text));
    } catch (IllegalArgumentException aName) {
      return Optional.empty();
    }
  }

  private static String unbracketed(String host) {
    return StringUtils.strip(host, "[]");
  }

  private static ConnectProxy parse(String text, Map<String, String> environment) {
    try {
      URI url = new URI(text.contains("://") ? text : "http://" + text);
      if ("http".equalsIgnoreCase(url.getScheme())
          && url.getHost() != null
          && url.getPort() <= 65_535) {
        return new ConnectProxy(
            new URI(
                "http",
                null,
                url.getHost(),
                url.getPort() == -1 ? 80 : url.getPort(),
                null,
                null,
                null),
            login(url, environment));
      }
    } catch (URISyntaxException reportedBelow) {
      // The text is not quoted, since it may hold a password.
    }
    throw new IllegalStateException(
        "HTTPS_PROXY must look like http://proxy.example.com:3128. Percent-encode a password in it, or give it in CORAL_PROXY_PASSWORD.");
  }

  private static Optional<ConnectProxy.Login> login(URI url, Map<String, String> environment) {
    return variable(environment, "CORAL_PROXY_USERNAME")
        .map(
            user ->
                new ConnectProxy.Login(
                    user, variable(environment, "CORAL_PROXY_PASSWORD").orElse("")))
        .or(
            () ->
                Optional.ofNullable(url.getUserInfo())
                    .map(
                        pair ->
                            new ConnectProxy.Login(
                                StringUtils.substringBefore(pair, ':'),
                                StringUtils.substringAfter(pair, ':'))));
  }

  private static Optional<String> variable(Map<String, String> environment, String name) {
    return Stream.of(name, name.toLowerCase(Locale.ROOT))
        .map(key -> environment.getOrDefault(key, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
