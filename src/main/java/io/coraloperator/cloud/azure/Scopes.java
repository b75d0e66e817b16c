package io.coraloperator.cloud.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resource Manager's scopes: management groups, subscriptions, groups and resources. */
public final class Scopes {
  private static final Pattern SUBSCRIPTION =
      Pattern.compile(
          "(?i)/subscriptions/(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})(/.*)?");

  private Scopes() {}

  public static String ofSubscription(String subscription) {
    return "/subscriptions/" + subscription;
  }

  /** Empty for a scope above all subscriptions. */
  public static Optional<String> subscriptionOf(String scope) {
    var matcher = SUBSCRIPTION.matcher(scope);
    return matcher.matches()
        ? Optional.of(matcher.group(1).toLowerCase(Locale.ROOT))
        : Optional.empty();
  }

  /** Whether the inner scope is the outer one, or lies below it. */
  public static boolean covers(String outer, String inner) {
    var prefix = outer.endsWith("/") ? outer : outer + "/";
    return (inner + "/").regionMatches(true, 0, prefix, 0, prefix.length());
  }

  /** The SDK puts a scope after a slash of its own, and leaves its encoding to the caller. */
  public static String path(String scope) {
    return Stream.of(scope.substring(1).split("/", -1))
        .map(Scopes::encode)
        .collect(Collectors.joining("/"));
  }

  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public static String lastSegment(String id) {
    return id.substring(id.lastIndexOf('/') + 1);
  }
}
