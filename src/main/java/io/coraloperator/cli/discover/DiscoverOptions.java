package io.coraloperator.cli.discover;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.SecretRef;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.KubectlOptions;
import io.coraloperator.cli.terminal.OutputOption;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.support.ConnectProxy;
import io.coraloperator.support.Glob;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that discover has on every cloud. */
final class DiscoverOptions {
  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The Kustomize tree to write. No file in it is rewritten.")
  Path out = Path.of("");

  @Option(
      names = "--region",
      split = ",",
      paramLabel = "NAME",
      description = "The regions to look in. By default the configured one, and on Azure all.")
  private List<String> regions = List.of();

  @Option(
      names = "--tag",
      paramLabel = "KEY[=VALUE]",
      mapFallbackValue = "*",
      description = "Only clusters with this tag, where * stands for any text. May be repeated.")
  private Map<String, String> tags = Map.of();

  @Option(
      names = "--account",
      paramLabel = "NAME",
      description = "The CoralAccount's name. By default the cloud's, with its account's id.")
  private @Nullable String account;

  @Option(
      names = "--credentials-secret",
      paramLabel = "NAMESPACE/NAME",
      description =
          "The Secret in which the operator will find its credentials. By default it uses its pod's identity.")
  private @Nullable String credentials;

  @Option(
      names = "--chart-repository",
      paramLabel = "CHART=URL",
      description = "Where a chart comes from, which Helm does not record. May be repeated.")
  private Map<String, String> repositories = Map.of();

  @Option(
      names = "--skip-chart",
      split = ",",
      paramLabel = "CHART",
      description = "Leaves this chart's releases out, where * stands for any text.")
  private List<String> skipped = List.of();

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description = "The cloud's API, in place of the usual one.")
  private @Nullable String endpoint;

  @Option(
      names = "--api-server-proxy",
      paramLabel = "URL",
      description =
          "An HTTP CONNECT proxy to the clusters' API servers, for you and for the operator.")
  private @Nullable URI proxy;

  @Mixin final OutputOption output = new OutputOption();
  @Mixin private final KubectlOptions kubectl = new KubectlOptions();

  Search search(boolean allRegions, List<String> scopes, @Nullable String profile) {
    if (credentials != null && !credentials.matches("[^/]+/[^/]+")) {
      throw new CommandFailure(
          "--credentials-secret must be NAMESPACE/NAME, such as coral-system/aws.");
    }
    return new Search(
        regions,
        allRegions,
        scopes,
        Optional.ofNullable(profile),
        Optional.ofNullable(endpoint),
        Optional.ofNullable(credentials)
            .map(
                both ->
                    new SecretRef(
                        StringUtils.substringBefore(both, '/'),
                        StringUtils.substringAfter(both, '/'))));
  }

  String namespace() {
    return kubectl.namespace().orElse("fleet");
  }

  String accountName(Survey survey) {
    return requireNonNullElse(account, survey.accountName());
  }

  Optional<ConnectProxy> proxy() {
    return Optional.ofNullable(proxy).map(url -> new ConnectProxy(url, Optional.empty()));
  }

  /** The tags are read only if some are asked for. */
  boolean selects(Survey.Listed cluster) {
    Map<String, String> live = tags.isEmpty() ? Map.of() : cluster.tags().get();
    return tags.entrySet().stream()
        .allMatch(
            tag ->
                Optional.ofNullable(live.get(tag.getKey()))
                    .filter(value -> Glob.CASE_SENSITIVE.matches(tag.getValue(), value))
                    .isPresent());
  }

  Optional<String> repositoryOf(String chart) {
    return Optional.ofNullable(repositories.get(chart)).map(url -> url.replaceAll("/+$", ""));
  }

  boolean skips(String chart) {
    return skipped.stream().anyMatch(pattern -> Glob.CASE_SENSITIVE.matches(pattern, chart));
  }
}
