package io.coraloperator.cli.terminal;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's own flags. Every command takes them, so that one alias or wrapper serves all. */
public final class KubectlOptions {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "The management cluster's kubeconfig. Only plan connects to it.")
  private @Nullable Path kubeconfig;

  @Option(names = "--context", paramLabel = "NAME", description = "The context in that kubeconfig.")
  private @Nullable String context;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "The namespace of manifests that name none.")
  private @Nullable String namespace;

  public Optional<Path> kubeconfig() {
    return Optional.ofNullable(kubeconfig);
  }

  public Optional<String> context() {
    return Optional.ofNullable(context);
  }

  public Optional<String> namespace() {
    return Optional.ofNullable(namespace);
  }
}
