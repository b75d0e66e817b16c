package io.coraloperator.sandbox.live;

import io.coraloperator.sandbox.http.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The scratch cluster of {@code make test-live}, as its owner's environment names it. */
record LiveSettings(
    Path kubeconfig,
    Optional<String> clusterId,
    Optional<Path> manifests,
    String controlPlaneUrl,
    String chartVersion,
    Optional<String> chartRepository,
    Path tokenFile,
    Optional<String> consent,
    boolean cleanUpOnly,
    Map<String, String> forOperator) {
  private static final String PREFIX = "CORAL_LIVE_";

  static LiveSettings from(Map<String, String> environment) {
    Function<String, Optional<String>> optional =
        name ->
            Optional.ofNullable(environment.get(PREFIX + name))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    var missing =
        Stream.of("KUBECONFIG", "CONTROL_PLANE_URL", "CHART_VERSION", "TOKEN_FILE")
            .filter(name -> optional.apply(name).isEmpty())
            .map(PREFIX::concat)
            .toList();
    if (!missing.isEmpty()) {
      throw new IllegalArgumentException(
          "Set %s. docs/live-test.md describes each.".formatted(String.join(", ", missing)));
    }
    if (optional.apply("CLUSTER_ID").isPresent() && optional.apply("MANIFESTS").isEmpty()) {
      throw new IllegalArgumentException(
          "With CORAL_LIVE_CLUSTER_ID, set CORAL_LIVE_MANIFESTS to a file with a CoralAccount called default.");
    }
    Function<String, Optional<Path>> file =
        name ->
            optional
                .apply(name)
                .map(Path::of)
                .map(
                    path -> {
                      if (!Files.isReadable(path)) {
                        throw new IllegalArgumentException(
                            "%s%s names %s, which cannot be read.".formatted(PREFIX, name, path));
                      }
                      return path.toAbsolutePath();
                    });
    var forOperator = new HashMap<>(environment);
    forOperator
        .keySet()
        .removeIf(
            name -> !name.matches("(?i)(AWS|AZURE|CORAL_PROXY)_.*|(HTTPS|NO)_PROXY|CORAL_CA_FILE"));
    return new LiveSettings(
        file.apply("KUBECONFIG").orElseThrow(),
        optional.apply("CLUSTER_ID"),
        file.apply("MANIFESTS"),
        optional.apply("CONTROL_PLANE_URL").orElseThrow(),
        optional.apply("CHART_VERSION").orElseThrow(),
        optional.apply("CHART_REPOSITORY"),
        file.apply("TOKEN_FILE").orElseThrow(),
        optional.apply("CONSENT"),
        optional.apply("CLEAN_UP").equals(Optional.of("true")),
        forOperator);
  }

  /** The CoralCluster, in Plan mode. */
  String manifest(String name) {
    var cluster =
        Json.object().put("apiVersion", "coral-operator.io/v1alpha1").put("kind", "CoralCluster");
    cluster.putObject("metadata").put("name", name);
    var spec = cluster.putObject("spec").put("mode", "Plan");
    clusterId.ifPresent(id -> spec.put("clusterResourceId", id));
    spec.putObject("kubeconfigSecretRef").put("name", name).put("key", "kubeconfig");
    var agent = spec.putObject("agent").put("controlPlaneUrl", controlPlaneUrl);
    agent.putObject("connectTokenSecretRef").put("name", name);
    var chart = agent.putObject("chart").put("version", chartVersion);
    chartRepository.ifPresent(url -> chart.put("repository", url));
    return cluster.toString();
  }

  /** The owner's kubectl, with the owner's environment, which a cloud's sign-in plugin needs. */
  String kubectl(String... arguments) {
    try {
      var process =
          new ProcessBuilder(
                  Stream.concat(
                          Stream.of("kubectl", "--kubeconfig=" + kubeconfig), Stream.of(arguments))
                      .toList())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      var output = process.inputReader().readAllAsString();
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(
            "kubectl %s failed; its error is above.".formatted(String.join(" ", arguments)));
      }
      return output.strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return clusterId.orElse(kubeconfig.toString());
  }
}
