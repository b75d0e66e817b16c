package io.coraloperator.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.codec.binary.Base64;
import org.jspecify.annotations.Nullable;

/** Takes the server, CA, token and client certificate out of a kubeconfig, and refuses the rest. */
final class KubeconfigReader {
  private static final String INLINE_CURE =
      "Embed the credentials instead, for example with kubectl config view --minify --flatten.";

  private final String source;
  private final Redactor redactor;

  KubeconfigReader(String source, Redactor redactor) {
    this.source = source;
    this.redactor = redactor;
  }

  Kubeconfig kubeconfig(String text) {
    JsonNode config = Yaml.parse(text, source, Reason.INVALID_KUBECONFIG);
    JsonNode context = context(config);
    JsonNode cluster = named(config, "cluster", context.path("cluster").asText());
    JsonNode user = named(config, "user", context.path("user").asText());
    refuse(
        cluster,
        "names a file in %s, and no file is ever read. " + INLINE_CURE,
        "certificate-authority");
    refuse(
        user,
        "names a file in %s, and no file is ever read. " + INLINE_CURE,
        "tokenFile",
        "client-certificate",
        "client-key");
    refuse(
        cluster,
        "sets %s. The operator always verifies TLS, and takes a proxy only from the CoralAccount's apiServerProxy: remove it, and give certificate-authority-data.",
        "insecure-skip-tls-verify",
        "proxy-url");
    refuse(
        user,
        "sets %s, which the operator does not use. Give a token or a client certificate.",
        "auth-provider",
        "username",
        "as",
        "as-groups");
    URI server = server(cluster.path("server").asText());
    if (user.hasNonNull("exec")) {
      return cloudLogin(server, user.get("exec"));
    }
    return inline(
        server,
        cluster.path("tls-server-name"),
        pem(cluster, "certificate-authority-data"),
        user.path("token"),
        pem(user, "client-certificate-data"),
        pem(user, "client-key-data"));
  }

  Kubeconfig argoCluster(String serverText, String configText) {
    JsonNode config = Yaml.parse(configText, source, Reason.INVALID_KUBECONFIG);
    JsonNode tls = config.path("tlsClientConfig");
    refuse(
        tls,
        "sets tlsClientConfig.%s. The operator always verifies TLS: remove it, and give caData.",
        "insecure");
    refuse(
        config,
        "sets %s, which the operator does not use. Give a bearerToken or a client certificate, and name any proxy in the CoralAccount's apiServerProxy.",
        "username",
        "proxyUrl");
    URI server = server(serverText);
    if (config.hasNonNull("awsAuthConfig")) {
      return new Kubeconfig.CloudLogin(server, "EKS");
    }
    if (config.hasNonNull("execProviderConfig")) {
      return cloudLogin(server, config.get("execProviderConfig"));
    }
    return inline(
        server,
        tls.path("serverName"),
        pem(tls, "caData"),
        config.path("bearerToken"),
        pem(tls, "certData"),
        pem(tls, "keyData"));
  }

  private JsonNode context(JsonNode config) {
    String current = config.path("current-context").asText("");
    if (!current.isEmpty()) {
      return named(config, "context", current);
    }
    JsonNode contexts = config.path("contexts");
    if (contexts.size() != 1) {
      throw invalid(
          "has %d contexts and no current-context. Set current-context to the cluster's."
              .formatted(contexts.size()));
    }
    return contexts.path(0).path("context");
  }

  private JsonNode named(JsonNode config, String kind, String name) {
    return config
        .path(kind + "s")
        .valueStream()
        .filter(entry -> entry.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                invalid(
                    "refers to the %s \"%s\" but does not define it. Store the whole kubeconfig."
                        .formatted(kind, name)))
        .path(kind);
  }

  private Kubeconfig cloudLogin(URI server, JsonNode exec) {
    String command = exec.path("command").asText().replaceAll(".*[/\\\\]|\\.(exe|cmd)$", "");
    List<String> args = exec.path("args").valueStream().map(JsonNode::asText).toList();
    String service =
        switch (command) {
          case "aws" -> args.containsAll(List.of("eks", "get-token")) ? "EKS" : null;
          case "aws-iam-authenticator" -> args.contains("token") ? "EKS" : null;
          // The OIDC plugin of the same name takes no server id.
          case "kubelogin" ->
              args.stream().anyMatch(arg -> arg.startsWith("--server-id")) ? "AKS" : null;
          case "oci" -> args.contains("generate-token") ? "OKE" : null;
          case "argocd-k8s-auth" ->
              args.contains("aws") ? "EKS" : args.contains("azure") ? "AKS" : null;
          default -> null;
        };
    if (service == null) {
      throw invalid(
          "would run the command \"%s\" (exec), and no command is ever run. Use the kubeconfig of the cloud's own CLI, or one with a token or a client certificate."
              .formatted(command.split("\\s", 2)[0]));
    }
    return new Kubeconfig.CloudLogin(server, service);
  }

  private Kubeconfig inline(
      URI server,
      JsonNode serverName,
      @Nullable String ca,
      JsonNode tokenField,
      @Nullable String certificate,
      @Nullable String key) {
    String token = tokenField.asText("").strip();
    Stream.of(token, key).filter(Objects::nonNull).forEach(redactor::hide);
    if ((certificate == null) != (key == null) || (token.isEmpty() && key == null)) {
      throw invalid("has neither a token nor a client certificate with its key. " + INLINE_CURE);
    }
    if (!token.matches("[!-~]*")) {
      throw invalid("has a token with spaces or line breaks inside. Store it on one line.");
    }
    return new Kubeconfig.Inline(
        new ClusterAccess(server, ca, token.isEmpty() ? null : token, certificate, key)
            .named(Optional.of(serverName.asText("").strip()).filter(name -> !name.isEmpty())));
  }

  private URI server(String text) {
    try {
      URI server = new URI(text.strip());
      if ("https".equalsIgnoreCase(server.getScheme())
          && server.getHost() != null
          && server.getUserInfo() == null) {
        return server;
      }
    } catch (URISyntaxException reportedBelow) {
      // The text is not quoted, since a malformed URL may hold a password.
    }
    throw invalid("does not give the API server as an https:// URL. Correct its server field.");
  }

  private @Nullable String pem(JsonNode parent, String field) {
    String encoded = parent.path(field).asText("");
    if (encoded.isBlank()) {
      return null;
    }
    String pem = Text.of(Base64.decodeBase64(encoded));
    if (!pem.contains("-----BEGIN ")) {
      throw invalid(
          "has a %s that is not PEM in base64. Export the kubeconfig again.".formatted(field));
    }
    return pem;
  }

  private void refuse(JsonNode parent, String complaint, String... fields) {
    for (String field : fields) {
      JsonNode value = parent.path(field);
      if (value.isContainerNode()
          ? !value.isEmpty()
          : !Set.of("", "false").contains(value.asText(""))) {
        throw invalid(complaint.replace("%s", field));
      }
    }
  }

  private Problem invalid(String complaint) {
    return new Problem(Reason.INVALID_KUBECONFIG, "The kubeconfig in " + source + " " + complaint);
  }
}
