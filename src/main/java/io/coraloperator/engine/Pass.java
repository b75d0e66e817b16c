package io.coraloperator.engine;

import io.coraloperator.api.Reported;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * One pass over one resource. Whatever it reads from the management cluster wakes the resource when
 * it changes, appears or goes.
 */
public final class Pass {
  private final KubernetesClient management;
  private final Wakeups.Listener listener;
  private final Redactor redactor = new Redactor();
  private final List<Runnable> closers = new CopyOnWriteArrayList<>();

  private final ResourceWriter writer;
  boolean planning;
  boolean removing;

  Pass(KubernetesClient management, Reported resource, Wakeups.Listener listener) {
    this.writer = new ResourceWriter(management, resource);
    this.management = management;
    this.listener = listener;
  }

  /** Whether this pass only lists changes: the resource, or its cluster, is in Plan mode. */
  public boolean planning() {
    return planning;
  }

  /** Whether this pass works on the resource's removal. */
  public boolean removing() {
    return removing;
  }

  ResourceWriter writer() {
    return writer;
  }

  public Redactor redactor() {
    return redactor;
  }

  public Optional<StoredSecret> findSecret(String namespace, String name) {
    return read(Secret.class, namespace, name).map(secret -> new StoredSecret(secret, redactor));
  }

  public StoredSecret secret(String namespace, String name) {
    return findSecret(namespace, name)
        .orElseThrow(
            () ->
                new Problem(
                    Reason.SECRET_NOT_FOUND,
                    "Secret %s/%s does not exist. Create it, or correct the reference to it."
                        .formatted(namespace, name)));
  }

  public String configMapValue(String namespace, String name, String key) {
    return read(ConfigMap.class, namespace, name)
        .map(configMap -> configMap.getData().get(key))
        .orElseThrow(
            () ->
                new Problem(
                    Reason.CONFIG_MAP_NOT_FOUND,
                    "ConfigMap %s/%s does not exist or has no key %s. Create it, or correct the reference to it."
                        .formatted(namespace, name, key)));
  }

  /** Runs once the pass, and any wait that it began, is over. */
  public void onClose(Runnable closer) {
    closers.add(closer);
  }

  void dependOn(Wakeups.Topic topic) {
    listener.listen(topic);
  }

  void close() {
    closers.forEach(Runnable::run);
  }

  private <T extends HasMetadata> Optional<T> read(Class<T> kind, String namespace, String name) {
    dependOn(new Wakeups.Topic(kind, namespace + "/" + name));
    try {
      return Optional.ofNullable(
          management.resources(kind).inNamespace(namespace).withName(name).get());
    } catch (KubernetesClientException refused) {
      if (refused.getCode() != 403) {
        throw refused;
      }
      throw new Problem(
          kind == Secret.class ? Reason.SECRET_NOT_FOUND : Reason.CONFIG_MAP_NOT_FOUND,
          "The operator may not read %s %s/%s. Move it to a namespace that the operator watches, or add %s to the chart's watchNamespaces."
              .formatted(kind.getSimpleName(), namespace, name, namespace));
    }
  }
}
