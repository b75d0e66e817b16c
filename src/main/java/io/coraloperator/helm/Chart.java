package io.coraloperator.helm;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.NameRef;
import io.coraloperator.api.Reported;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.StoredSecret;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.codec.binary.Base64;
import org.jspecify.annotations.Nullable;

/**
 * One exact chart, and what may pull it.
 *
 * @param tenant the namespace of the resource that names it
 * @param request that resource's latest request for a reconcile, which calls for a new pull
 */
public record Chart(
    String repository,
    String name,
    String version,
    String tenant,
    Optional<String> request,
    Supplier<Optional<Login>> login) {

  /** A repository's user and password. */
  public record Login(String username, String password) {
    @Override
    public String toString() {
      return FieldChange.HIDDEN;
    }
  }

  /** The pull Secret is read only when the chart is needed. */
  public static Chart of(
      String repository,
      String name,
      String version,
      @Nullable NameRef pullSecret,
      Reported owner,
      RunContext context) {
    String namespace = owner.getMetadata().getNamespace();
    String url = repository.replaceAll("/+$", "");
    return new Chart(
        url,
        name,
        version,
        namespace,
        owner.request().reconcileAt(),
        () ->
            Optional.ofNullable(pullSecret)
                .map(ref -> login(context.secret(namespace, ref.name()), url, context.redactor())));
  }

  /**
   * Only a user and a password are taken from a Docker config, since the rest can name commands.
   */
  private static Login login(StoredSecret secret, String repository, Redactor redactor) {
    if (!secret.keys().contains(".dockerconfigjson")) {
      return new Login(secret.require("username"), secret.require("password"));
    }
    JsonNode entry =
        Yaml.parse(secret.document(".dockerconfigjson"), secret.toString(), Reason.INVALID_SECRET)
            .path("auths")
            .propertyStream()
            .filter(auth -> host(auth.getKey()).equalsIgnoreCase(host(repository)))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_SECRET,
                        "%s has no credentials for %s. Add them under auths."
                            .formatted(secret, host(repository))));
    String pair =
        entry.hasNonNull("password")
            ? entry.path("username").asText("") + ":" + entry.path("password").asText()
            : Text.of(Base64.decodeBase64(entry.path("auth").asText()));
    int colon = pair.indexOf(':');
    if (colon < 1) {
      throw new Problem(
          Reason.INVALID_SECRET,
          "%s has no user and password for %s; docker login may have kept them in a credential store. Make it with kubectl create secret docker-registry."
              .formatted(secret, host(repository)));
    }
    String password = pair.substring(colon + 1).strip();
    redactor.hide(password);
    return new Login(pair.substring(0, colon).strip(), password);
  }

  public Chart atVersion(String other) {
    return new Chart(repository, name, other, tenant, request, login);
  }

  public String host() {
    return host(repository);
  }

  private static String host(String url) {
    return url.replaceAll("^[a-z]+://|/.*$", "");
  }

  @Override
  public String toString() {
    return name + " " + version;
  }
}
