package io.coraloperator.helm;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.api.ChartSource;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.Reported;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.StoredSecret;
import io.coraloperator.plan.Unreviewed;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.codec.binary.Base64;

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
    Optional<String> digest,
    String tenant,
    Optional<String> request,
    Supplier<Optional<Login>> login) {

  private static final String OCI = "oci://";

  /** The name under which Docker's tools keep a login for Docker Hub. */
  private static final String DOCKER_HUB = "https://index.docker.io/v1/";

  /**
   * A repository's user and password.
   *
   * @param holder equal for logins that may share a pull, as an account's successive tokens may
   */
  public record Login(String username, String password, String holder) {
    Login(String username, String password) {
      this(username, password, Text.fingerprint(username + ":" + password, 64));
    }

    @Override
    public String toString() {
      return FieldChange.HIDDEN;
    }
  }

  /**
   * Credentials are read only when the chart is needed: the pull Secret, or else what {@code
   * ofAccount} gives.
   */
  public static Chart of(
      String repository,
      String name,
      String version,
      ChartSource source,
      Reported owner,
      RunContext context,
      Function<String, Optional<Login>> ofAccount) {
    String namespace = owner.getMetadata().getNamespace();
    String url = repository.replaceAll("/+$", "");
    return new Chart(
        url,
        name,
        version,
        Optional.ofNullable(source.digest()),
        namespace,
        owner.request().reconcileAt(),
        () ->
            Optional.ofNullable(source.pullSecretRef())
                .map(
                    ref -> {
                      if (context
                          .unreviewed()
                          .filter(limits -> !limits.maySendLoginOf(source))
                          .isPresent()) {
                        throw Unreviewed.withheld(
                            "The chart %s %s, since no live resource sends Secret %s to %s."
                                .formatted(name, version, ref.name(), url));
                      }
                      return login(context.secret(namespace, ref.name()), url, context.redactor());
                    })
                .or(
                    () ->
                        url.startsWith(OCI) && mayUseAccount(source, url, context)
                            ? ofAccount.apply(url.substring(OCI.length()) + "/" + name)
                            : Optional.empty()));
  }

  /** Unreviewed manifests cannot have the account sign in to a registry of their choice. */
  private static boolean mayUseAccount(ChartSource source, String url, RunContext context) {
    Optional<Unreviewed> limits =
        context
            .unreviewed()
            .filter(found -> source.repository() != null && !found.knowsRepository(url));
    limits.ifPresent(
        found ->
            found.hide(
                "Any chart at %s that needs the account's sign-in, since no live resource pulls from there."
                    .formatted(url)));
    return limits.isEmpty();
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
            .filter(auth -> loginKey(auth.getKey()).equalsIgnoreCase(loginKey(repository)))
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

  /** A digest holds only for its own version. */
  Chart atVersion(String other) {
    return other.equals(version)
        ? this
        : new Chart(repository, name, other, Optional.empty(), tenant, request, login);
  }

  public boolean isInRegistry() {
    return repository.startsWith(OCI);
  }

  /** Where it comes from, as far as the manifest says. */
  public String source() {
    return repository + digest.map(pin -> "@" + pin).orElse("");
  }

  /** The name under which helm looks for its registry's login. */
  public String loginKey() {
    return loginKey(repository);
  }

  private static String loginKey(String url) {
    return host(url).matches("(?i)(index[.]|registry-1[.])?docker[.]io") ? DOCKER_HUB : host(url);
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
