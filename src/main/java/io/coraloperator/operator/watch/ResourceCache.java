package io.coraloperator.operator.watch;

import static java.util.Objects.requireNonNull;

import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.plan.StaleView;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** Every object of one kind in the management cluster, whichever operator runs it. */
public final class ResourceCache<T extends HasMetadata> {
  static final String INDEX = "keys";
  private static final String EVERYWHERE = "everywhere ";

  /** A watch that is further behind is reconnecting, and the reconcile starts again later. */
  private static final Duration USUAL_LAG = Duration.ofSeconds(2);

  private final Class<T> kind;
  private final SharedIndexInformer<T> informer;

  ResourceCache(Class<T> kind, SharedIndexInformer<T> informer) {
    this.kind = kind;
    this.informer = informer;
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(T object) {
            advanced();
          }

          @Override
          public void onUpdate(T before, T after) {
            advanced();
          }

          @Override
          public void onDelete(T object, boolean finalStateUnknown) {}
        });
  }

  /** A key that also finds objects outside the namespaces that this operator watches. */
  public static String everywhere(String key) {
    return EVERYWHERE + key;
  }

  static boolean findsEverywhere(String key) {
    return key.startsWith(EVERYWHERE);
  }

  List<T> all() {
    return informer.getStore().list();
  }

  public List<T> inNamespace(String namespace) {
    synchronized (informer.getIndexer()) {
      return informer.getIndexer().byIndex(Cache.NAMESPACE_INDEX, namespace);
    }
  }

  /** What a reconcile depends on to be woken by this key or signal. */
  public Wakeups.Topic topic(String key) {
    return new Wakeups.Topic(kind, key);
  }

  /** An object that appears has nothing before, and one that goes nothing after. */
  void onChange(BiConsumer<Optional<T>, Optional<T>> listener) {
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(T object) {
            listener.accept(Optional.empty(), Optional.of(object));
          }

          @Override
          public void onUpdate(T before, T after) {
            listener.accept(Optional.of(before), Optional.of(after));
          }

          @Override
          public void onDelete(T object, boolean finalStateUnknown) {
            listener.accept(Optional.of(object), Optional.empty());
          }
        });
  }

  /** The objects with this key. The reconcile's resource is woken when they change. */
  public List<T> find(ReconcileContext context, String key) {
    context.dependOn(topic(key));
    return peek(key);
  }

  /** The same, but their changes wake nobody. */
  public List<T> peek(String key) {
    List<T> stored = stored(key);
    return Overlay.current()
        .map(
            overlay ->
                overlay.over(
                    stored,
                    kind,
                    requireNonNull(informer.getIndexer().getIndexers().get(INDEX)),
                    key))
        .orElse(stored);
  }

  private List<T> stored(String key) {
    // An update takes an object out of the index and puts it back, holding this lock meanwhile.
    synchronized (informer.getIndexer()) {
      return informer.getIndexer().byIndex(INDEX, key);
    }
  }

  /**
   * Returns once the view is at least as new as this object. A watch is ordered, so no older write
   * is missing from it then.
   */
  public synchronized void awaitVersionOf(HasMetadata object) {
    long end = System.nanoTime() + USUAL_LAG.toNanos();
    try {

      // An object of an overlay is in no watch.
      while (Overlay.current().isEmpty() && isBehind(object)) {
        if (System.nanoTime() - end >= 0) {
          throw new StaleView();
        }
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new StaleView();
    }
  }

  private synchronized void advanced() {
    notifyAll();
  }

  private boolean isBehind(HasMetadata object) {
    T seen = informer.getStore().getByKey(Cache.metaNamespaceKeyFunc(object));
    return seen == null || version(seen) < version(object);
  }

  private static long version(HasMetadata object) {
    return Long.parseLong(object.getMetadata().getResourceVersion());
  }
}
