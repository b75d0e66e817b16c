package io.coraloperator.operator;

import io.coraloperator.api.Reported;
import io.coraloperator.operator.status.ResourceWriter;
import io.coraloperator.operator.watch.Overlay;
import io.coraloperator.operator.watch.Wakeups;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.StoredSecret;
import io.coraloperator.plan.Unreviewed;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/**
 * One reconcile's access to the management cluster and the clock. Whatever it reads there wakes the
 * resource when it changes, appears or goes.
 */
public final class ReconcileContext implements RunContext {
  private final InstantSource clock;
  private final KubernetesClient management;
  private final Wakeups.Listener listener;
  private final Redactor redactor = new Redactor();
  private final List<Runnable> closers = new CopyOnWriteArrayList<>();

  private ResourceWriter writer;
  boolean planning;
  boolean removing;
  private boolean holding;
  private Optional<Unreviewed> unreviewed = Optional.empty();

  /** Of the Secrets and ConfigMaps that this reconcile has read. */
  private final Map<Wakeups.Topic, Optional<ObjectMeta>> seen = new ConcurrentHashMap<>();

  public ReconcileContext(Services services, Reported resource, Wakeups.Listener listener) {
    this.management = services.management();
    this.clock = services.clock();
    this.writer = new ResourceWriter(management, resource);

    this.listener = listener;
  }

  /** From now on it only plans, within these limits, and cannot write to its resource. */
  void restrictTo(Unreviewed limits) {
    planning = true;
    unreviewed = Optional.of(limits);
    writer = writer.readOnly();
  }

  @Override
  public Optional<Unreviewed> unreviewed() {
    return unreviewed;
  }

  @Override
  public Instant now() {
    return clock.instant();
  }

  /** Whether this reconcile only lists changes: the resource, or its cluster, is in Plan mode. */
  public boolean planning() {
    return planning;
  }

  /** Whether this reconcile works on the resource's removal. */
  public boolean removing() {
    return removing;
  }

  @Override
  public boolean holdsChange() {
    return holding;
  }

  public <T> T whileHolding(Supplier<T> run) {
    holding = true;
    try {
      return run.get();
    } finally {
      holding = false;
    }
  }

  /** For the plan of a change that waits, in a reconcile that otherwise applies. */
  public <T> T whilePlanning(Supplier<T> run) {
    planning = true;
    try {
      return run.get();
    } finally {
      planning = false;
    }
  }

  /** Of a Secret or ConfigMap as this reconcile first read it. */
  public Optional<ObjectMeta> metadataOf(
      Class<? extends HasMetadata> kind, String namespace, String name) {
    Optional<ObjectMeta> known = seen.get(new Wakeups.Topic(kind, namespace + "/" + name));
    return known != null ? known : read(kind, namespace, name).map(HasMetadata::getMetadata);
  }

  public ResourceWriter writer() {
    return writer;
  }

  @Override
  public Redactor redactor() {
    return redactor;
  }

  @Override
  public Optional<StoredSecret> findSecret(String namespace, String name) {
    return read(Secret.class, namespace, name)
        .map(secret -> new StoredSecret(namespace + "/" + name, secret.getData(), redactor));
  }

  @Override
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

  @Override
  public void onClose(Runnable closer) {
    closers.add(closer);
  }

  public void dependOn(Wakeups.Topic topic) {
    listener.listen(topic);
  }

  public void close() {
    closers.forEach(Runnable::run);
  }

  private <T extends HasMetadata> Optional<T> read(Class<T> kind, String namespace, String name) {
    var topic = new Wakeups.Topic(kind, namespace + "/" + name);
    dependOn(topic);
    try {
      Supplier<Optional<T>> stored =
          () ->
              Optional.ofNullable(
                  management.resources(kind).inNamespace(namespace).withName(name).get());
      Optional<T> found =
          Overlay.current()
              .map(overlay -> overlay.get(kind, namespace, name, stored))
              .orElseGet(stored);
      seen.putIfAbsent(topic, found.map(HasMetadata::getMetadata));
      return found;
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
