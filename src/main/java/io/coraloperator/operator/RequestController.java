package io.coraloperator.operator;

import io.coraloperator.api.Reported;
import io.coraloperator.operator.watch.Watches;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Runs a kind whose resources are large, short-lived requests. Every shard sees them, and its watch
 * keeps only their names.
 */
public abstract class RequestController<R extends Reported> extends Controller<R> {
  private static final long PAGE = 20;

  private final Supplier<R> blank;

  protected RequestController(Class<R> kind, Supplier<R> blank, Services services) {
    super(kind, services);
    this.blank = blank;
  }

  protected final void wakeRequest(ResourceID id) {
    wake(id);
  }

  @Override
  public final boolean asksForReconcile(R after, R before) {
    return after.isMarkedForDeletion()
        || !after.getMetadata().getUid().equals(before.getMetadata().getUid());
  }

  @Override
  final void select(ControllerConfigurationOverrider<R> config, Watches watches) {
    config
        .settingNamespaces(
            watches.namespaces.isEmpty()
                ? Set.of(Constants.WATCH_ALL_NAMESPACES)
                : watches.namespaces)
        .withInformerListLimit(PAGE)
        .withItemStore(
            new BasicItemStore<>(Cache::metaNamespaceKeyFunc) {
              @Override
              public R put(String key, R whole) {
                return super.put(key, nameOf(whole));
              }
            });
  }

  private R nameOf(R whole) {
    R name = blank.get();
    name.setMetadata(
        whole
            .getMetadata()
            .edit()
            .withAnnotations(Map.of())
            .withLabels(Map.of())
            .withManagedFields(List.of())
            .withOwnerReferences(List.of())
            .build());
    return name;
  }
}
