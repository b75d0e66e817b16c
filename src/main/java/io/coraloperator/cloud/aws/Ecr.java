package io.coraloperator.cloud.aws;

import io.coraloperator.helm.Chart;
import io.coraloperator.support.Text;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What {@code aws ecr get-login-password} gives. It serves every registry of one region. */
final class Ecr {
  private static final Pattern HOST =
      Pattern.compile("\\d{12}\\.dkr[.-]ecr(?:-fips)?\\.([a-z0-9-]+)\\..+");

  private Ecr() {}

  static Optional<String> regionOf(String host) {
    return Optional.of(HOST.matcher(host)).filter(Matcher::matches).map(match -> match.group(1));
  }

  static Chart.Login login(Session session, Login account) {
    String token =
        session
            .ecr
            .call("GetAuthorizationToken", ecr -> ecr.getAuthorizationToken())
            .authorizationData()
            .getFirst()
            .authorizationToken();
    String pair = Text.of(Base64.getDecoder().decode(token));
    return new Chart.Login(
        StringUtils.substringBefore(pair, ':'),
        StringUtils.substringAfter(pair, ':'),
        "%s %s".formatted(account, account.access()));
  }
}
