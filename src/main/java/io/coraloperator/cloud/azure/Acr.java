package io.coraloperator.cloud.azure;

import io.coraloperator.helm.Chart;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Egress;
import io.coraloperator.yaml.Yaml;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** What {@code az acr login --expose-token} gives: an Entra token, exchanged at the registry. */
final class Acr {
  /** A token for this audience is of no use at Resource Manager. */
  private static final String AUDIENCE = "https://containerregistry.azure.net";

  private static final String TOKEN_USER = "00000000-0000-0000-0000-000000000000";
  private static final int LARGEST_REPLY = 1 << 20;

  private Acr() {}

  static Chart.Login login(SignIn who, String host, Egress egress) {
    String form =
        "grant_type=access_token&service=%s&tenant=%s&access_token=%s"
            .formatted(
                Scopes.encode(host),
                Scopes.encode(who.tenantId),
                Scopes.encode(who.token(AUDIENCE).blockOptional().orElseThrow()));
    try {
      var request =
          HttpRequest.newBuilder(URI.create("https://" + host + "/oauth2/exchange"))
              .header("Content-Type", "application/x-www-form-urlencoded")
              .POST(HttpRequest.BodyPublishers.ofString(form));
      HttpResponse<String> reply =
          egress.send(
              request,
              HttpResponse.BodyHandlers.limiting(
                  HttpResponse.BodyHandlers.ofString(), LARGEST_REPLY),
              Transport.DEADLINE);
      if (reply.statusCode() >= 500 || reply.statusCode() == 429) {
        throw new IOException("HTTP " + reply.statusCode());
      }
      String token =
          reply.statusCode() == 200
              ? Yaml.JSON.readTree(reply.body()).path("refresh_token").asText()
              : "";
      if (token.isEmpty()) {
        throw new Problem(
            Reason.CHART_ACCESS_DENIED,
            "%s refuses client %s of CoralAccount %s (HTTP %d). Give it the role AcrPull on the registry, which must be in its tenant."
                .formatted(host, who.clientId, who.account, reply.statusCode()));
      }
      return new Chart.Login(
          TOKEN_USER, token, String.join(" ", who.account, who.tenantId, who.clientId));
    } catch (IOException silence) {
      throw new Problem(
          Reason.CHART_UNAVAILABLE, Transport.noAnswer(host, silence).orElseThrow().getMessage());
    }
  }
}
