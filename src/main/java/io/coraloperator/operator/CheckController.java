package io.coraloperator.operator;

import io.coraloperator.api.Reported;
import io.coraloperator.operator.schedule.WorkLimiter;
import io.coraloperator.operator.watch.Watches;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Runs a kind that is only checked and reported on. Every shard sees it. */
public abstract class CheckController<R extends Reported> extends Controller<R> {
  /** The checks of one resource, kept for as long as it exists. */
  public interface Checks<R> {
    /** Gives the time to the next reconcile, or nothing if the resource needs no more. */
    Optional<Duration> run(R resource, ReconcileContext context);

    /** Called once the resource is gone. */
    default void stop() {}
  }

  private record Followed<R>(CheckedResource checked, Checks<R> checks) {}

  private final Map<ResourceID, Followed<R>> followed = new ConcurrentHashMap<>();

  protected CheckController(Class<R> kind, Services services) {
    super(kind, services);
    services.telemetry().registerStates(HasMetadata.getKind(kind));
  }

  protected abstract Checks<R> follow(CheckedResource checked);

  @Override
  final void select(ControllerConfigurationOverrider<R> config, Watches watches) {
    if (Namespaced.class.isAssignableFrom(kind()) && !watches.namespaces.isEmpty()) {
      config.settingNamespaces(watches.namespaces);
    }
  }

  @Override
  public final boolean asksForReconcile(R after, R before) {
    return !requests(after).equals(requests(before));
  }

  /** A new status is not among these, or two shards could wake each other for ever. */
  private static List<Object> requests(Reported resource) {
    return List.of(
        resource.getMetadata().getUid(),
        resource.request(),
        resource.approvals(),
        resource.getFinalizers(),
        resource.getStatus() == null);
  }

  @Override
  public final Optional<Duration> reconcileOnce(R cached, boolean deleted) {
    ResourceID id = ResourceID.fromResource(cached);
    if (deleted) {
      forget(id);
      return Optional.empty();
    }
    return services.limiter().take(WorkLimiter.Urgency.NEW, () -> reconcileLatest(id, cached));
  }

  private Optional<Duration> reconcileLatest(ResourceID id, R cached) {
    // The cache can lag behind the last reconcile's own writes.
    R resource = services.management().resource(cached).get();
    if (resource == null) {
      forget(id);
      return Optional.empty();
    }
    String uid = resource.getMetadata().getUid();
    Followed<R> known = followed.get(id);
    if (known == null || !known.checked().uid.equals(uid)) {
      forget(id);
      var checked = new CheckedResource(uid, services, () -> wake(id));
      known = new Followed<>(checked, follow(checked));
      followed.put(id, known);
    }
    return known.checked().reconcile(resource, known.checks());
  }

  private void forget(ResourceID id) {
    Optional.ofNullable(followed.remove(id))
        .ifPresent(
            gone -> {
              gone.checked().stop();
              gone.checks().stop();
            });
  }
}
