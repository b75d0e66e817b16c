package io.coraloperator.engine;

import io.coraloperator.api.Api;
import io.coraloperator.api.Reported;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Joins to the operator SDK a kind that is only checked and reported on. It has no namespace, so
 * every shard sees it.
 */
public abstract class Observer<R extends Reported> implements Reconciler<R> {
  /** The passes over one resource, for as long as it exists. */
  public interface Passes<R> {
    /** Gives the time to the next pass, or nothing if the resource needs no more. */
    Optional<Duration> run(R resource, Pass pass);
  }

  private record Followed<R>(Observation observation, Passes<R> passes) {}

  private final Engine.Services services;
  private final WakeSource<R> wakes = new WakeSource<>();
  private final Map<ResourceID, Followed<R>> followed = new ConcurrentHashMap<>();

  protected Observer(Engine.Services services) {
    this.services = services;
  }

  protected abstract Passes<R> follow(Observation observation);

  void register(Operator operator) {
    operator.register(
        this,
        config ->
            config
                .withTriggerReconcilerOnAllEvents(true)
                .withGenerationAware(false)
                .withOnUpdateFilter((after, before) -> !requests(after).equals(requests(before)))
                .withRetry(Engine.retry()));
  }

  /** A new status is not among these, or two shards could wake each other for ever. */
  private static List<Object> requests(Reported resource) {
    return List.of(
        resource.getMetadata().getUid(),
        resource.getMetadata().getGeneration(),
        resource.annotation(Api.RECONCILE_AT),
        resource.getFinalizers(),
        resource.getStatus() == null);
  }

  @Override
  public final List<EventSource<?, R>> prepareEventSources(EventSourceContext<R> context) {
    services.telemetry().registerStates(HasMetadata.getKind(context.getPrimaryResourceClass()));
    return List.of(wakes);
  }

  @Override
  public final UpdateControl<R> reconcile(R cached, Context<R> context) {
    ResourceID id = ResourceID.fromResource(cached);
    UpdateControl<R> control = UpdateControl.noUpdate();
    if (context.isPrimaryResourceDeleted()) {
      wakes.announceReplacement(id, context);
      forget(id);
      return control;
    }
    return services
        .turns()
        .take(Turns.Urgency.NEW, () -> pass(id, cached))
        .map(control::rescheduleAfter)
        .orElse(control);
  }

  private Optional<Duration> pass(ResourceID id, R cached) {
    // The cache can lag behind the last pass's own writes.
    R resource = services.management().resource(cached).get();
    if (resource == null) {
      forget(id);
      return Optional.empty();
    }
    String uid = resource.getMetadata().getUid();
    Followed<R> known = followed.get(id);
    if (known == null || !known.observation().uid.equals(uid)) {
      forget(id);
      var observation = new Observation(uid, services, () -> wakes.propagateEvent(id));
      known = new Followed<>(observation, follow(observation));
      followed.put(id, known);
    }
    return known.observation().pass(resource, known.passes());
  }

  private void forget(ResourceID id) {
    Optional.ofNullable(followed.remove(id)).ifPresent(gone -> gone.observation().stop());
  }
}
