package io.coraloperator.cli.plan;

import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.KubectlOptions;
import io.coraloperator.kube.KubernetesClients;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The management cluster, as kubectl would reach it. The client is built while the manifests are
 * read.
 */
final class ManagementCluster implements AutoCloseable {
  private final Config config;
  private final CompletableFuture<KubernetesClient> client;

  private ManagementCluster(Config config) {
    this.config = config;
    config.setRequestRetryBackoffLimit(2);
    config.setRequestTimeout(30_000);
    client =
        CompletableFuture.supplyAsync(
            () -> KubernetesClients.standalone().builder(config, _ -> {}).build(),
            task -> Thread.ofPlatform().daemon().start(task));
  }

  static ManagementCluster connect(KubectlOptions options) {
    String context = options.context().orElse(null);
    Config config;
    try {
      config =
          options.kubeconfig().isPresent()
              ? read(options.kubeconfig().get(), context)
              : Config.autoConfigure(context);
    } catch (IOException | RuntimeException unreadable) {
      // The message may quote a credential.
      throw new CommandFailure(
          "The kubeconfig%s cannot be read. Check it with kubectl config view."
              .formatted(options.kubeconfig().map(path -> " " + path).orElse("")));
    }
    if (context != null
        && (config.getCurrentContext() == null
            || !context.equals(config.getCurrentContext().getName()))) {
      throw new CommandFailure(
          "The kubeconfig has no context %s. kubectl config get-contexts lists them."
              .formatted(context));
    }
    if (config.getCurrentContext() == null
        && (options.kubeconfig().isPresent() || System.getenv("KUBERNETES_SERVICE_HOST") == null)) {
      throw new CommandFailure(
          "There is no current context. Point KUBECONFIG, --kubeconfig or --context at the cluster in which the operator runs.");
    }
    return new ManagementCluster(config);
  }

  private static Config read(Path file, @Nullable String context) throws IOException {
    Config config = Config.empty();
    KubeConfigUtils.merge(config, context, KubeConfigUtils.parseConfig(file.toRealPath().toFile()));
    return config;
  }

  String namespace() {
    return StringUtils.defaultIfEmpty(config.getNamespace(), "default");
  }

  /** Null where there is no such object, or no such kind. */
  @Nullable String send(String method, String path, @Nullable String body) {
    try {
      return client.join().raw(path, method, body);
    } catch (CompletionException e) {
      throw new CommandFailure(
          "The kubeconfig's certificates or key cannot be used: "
              + ExceptionUtils.getRootCauseMessage(e));
    } catch (KubernetesClientException e) {
      String said =
          e.getStatus() != null && e.getStatus().getMessage() != null
              ? e.getStatus().getMessage()
              : ExceptionUtils.getRootCauseMessage(e);
      if (e.getCode() == 404 && !said.startsWith("namespaces")) {
        return null;
      }
      throw new CommandFailure(
          switch (e.getCode()) {
            case 401 ->
                "%s does not accept your credentials. Sign in again."
                    .formatted(config.getMasterUrl());
            case 403 ->
                said
                    + (said.contains("cannot")
                        ? ". Have the ClusterRole coral-operator-plan bound to you in that namespace."
                        : "");
            case 404 -> said + ". Create it, or give -n.";
            default -> "%s did not serve the request: %s".formatted(config.getMasterUrl(), said);
          });
    }
  }

  @Override
  public void close() {
    var _ = client.thenAccept(KubernetesClient::close);
  }
}
