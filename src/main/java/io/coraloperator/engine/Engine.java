package io.coraloperator.engine;

import io.coraloperator.api.Api;
import io.coraloperator.api.Managed;
import io.coraloperator.api.Progress;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Joins a kind to the operator SDK. A kind says what should exist; everything else is here. */
public abstract class Engine<R extends Managed> implements Reconciler<R> {

  /** What every kind's engine works with. */
  @Singleton
  public record Services(
      KubernetesClient management,
      Wakeups wakeups,
      Events events,
      Telemetry telemetry,
      Turns turns,
      Teardown teardown) {}

  private final Services services;
  private final WakeSource<R> wakes = new WakeSource<>();
  private final Map<ResourceID, Tracker> trackers = new ConcurrentHashMap<>();

  protected Engine(Services services) {
    this.services = services;
  }

  protected abstract Work work(R resource, Pass pass);

  protected Controls controls(R resource) {
    return new Controls(List.of(resource));
  }

  /** Whether the shard selector applies to this kind's own labels. */
  protected boolean shardedByLabel() {
    return true;
  }

  /** For a kind that is not sharded by label: whether this operator runs the resource. */
  protected boolean runs(R resource, Pass pass) {
    return true;
  }

  void register(Operator operator, Watches watches) {
    operator.register(
        this,
        config ->
            config
                .settingNamespaces(
                    watches.namespaces.isEmpty()
                        ? Set.of(Constants.WATCH_ALL_NAMESPACES)
                        : watches.namespaces)
                .withLabelSelector(watches.shardSelector.filter(_ -> shardedByLabel()).orElse(null))
                // The engine puts finalizers on itself, and only when it first writes.
                .withTriggerReconcilerOnAllEvents(true)
                .withGenerationAware(false)
                .withOnUpdateFilter(Engine::asksForPass)
                .withRetry(retry()));
  }

  /** For a pass that fails on the management cluster itself. */
  static GenericRetry retry() {
    return new GenericRetry()
        .setInitialInterval(1000)
        .setIntervalMultiplier(2)
        .setMaxInterval(60_000)
        .withoutMaxAttempts();
  }

  private static boolean asksForPass(Managed after, Managed before) {
    boolean statusLost = after.claim().isEmpty() && before.claim().isPresent();
    // Another shard can have missed that this one had just started.
    boolean disowned = Reason.NO_SHARD.isThatOf(after) && !Reason.NO_SHARD.isThatOf(before);
    return statusLost || disowned || !requests(after).equals(requests(before));
  }

  /** The parts of a resource whose change asks for a pass. Deletion raises the generation. */
  private static List<Object> requests(Managed resource) {
    return List.of(
        resource.getMetadata().getUid(),
        resource.getMetadata().getGeneration(),
        resource.annotation(Api.RECONCILE_AT),
        resource.annotation(Api.REENROL_AT),
        resource.leaving() && resource.removalConfirmed());
  }

  @Override
  public final List<EventSource<?, R>> prepareEventSources(EventSourceContext<R> context) {
    services.telemetry().register(HasMetadata.getKind(context.getPrimaryResourceClass()));
    return List.of(wakes);
  }

  @Override
  public final UpdateControl<R> reconcile(R cached, Context<R> context) {
    if (context.isPrimaryResourceDeleted()) {
      wakes.announceReplacement(ResourceID.fromResource(cached), context);
    }
    Duration wait =
        context.isPrimaryResourceDeleted() || asked(cached) ? Duration.ZERO : postponement(cached);
    if (wait.isPositive()) {
      return UpdateControl.<R>noUpdate().rescheduleAfter(wait);
    }
    return services.turns().take(urgency(cached), () -> reconcileInTurn(cached, context));
  }

  /** How long a pass that nobody has asked for must wait, to keep within a cloud's rate. */
  protected Duration postponement(R resource) {
    return Duration.ZERO;
  }

  private Turns.Urgency urgency(R resource) {
    Optional<Tracker> tracker =
        Optional.ofNullable(trackers.get(ResourceID.fromResource(resource)));
    if (tracker.filter(Tracker::waitHasMoved).isPresent()) {
      return Turns.Urgency.UNDER_WAY;
    }
    return asked(resource) || tracker.filter(Tracker::inputHasChanged).isPresent()
        ? Turns.Urgency.NEW
        : Turns.Urgency.ROUTINE;
  }

  private static boolean asked(Managed resource) {
    Progress last = resource.getStatus();
    return last == null
        || (resource.leaving() && resource.removalConfirmed())
        || !resource.getMetadata().getGeneration().equals(last.observedGeneration())
        || !resource
            .annotation(Api.RECONCILE_AT)
            .equals(Optional.ofNullable(last.lastHandledReconcileAt()))
        || last.condition(Conditions.READY)
            .filter(ready -> ready.reason().equals(Reason.PROGRESSING.toString()))
            .isPresent();
  }

  private UpdateControl<R> reconcileInTurn(R cached, Context<R> context) {
    ResourceID id = ResourceID.fromResource(cached);
    // The cache can lag behind the last pass's own writes.
    R resource =
        context.isPrimaryResourceDeleted() ? null : services.management().resource(cached).get();
    Tracker known = trackers.get(id);
    if (known != null && (resource == null || !known.uid.equals(resource.getMetadata().getUid()))) {
      trackers.remove(id);
      known.stop();
      services.telemetry().forget(known.uid);
    }
    UpdateControl<R> control = UpdateControl.noUpdate();
    if (resource == null) {
      return control;
    }
    Tracker tracker =
        trackers.computeIfAbsent(
            id,
            _ ->
                new Tracker(
                    resource.getMetadata().getUid(),
                    services.wakeups(),
                    () -> wakes.propagateEvent(id)));
    return pass(resource, tracker).map(control::rescheduleAfter).orElse(control);
  }

  /** Gives the time to the next pass. */
  private Optional<Duration> pass(R resource, Tracker tracker) {
    Instant start = Instant.now();
    boolean settled = tracker.settledBefore(resource);
    Pass pass = tracker.begin(services.management(), resource);
    if (!runs(resource, pass)) {
      services.telemetry().forget(tracker.uid);
      return Optional.empty();
    }
    Controls controls = controls(resource);
    pass.planning = controls.planning();
    Work work = work(resource, pass);
    Optional<Round.Outcome> outcome = Optional.empty();

    try {
      outcome = new Round(resource, work, controls, pass, services, tracker.undone, settled).run();
    } catch (Superseded superseded) {
      return Optional.of(tracker.backoff.afterSuperseded());
    } finally {

      tracker.end(pass, outcome.map(Round.Outcome::results).orElse(List.of()));
    }
    outcome.ifPresent(
        done ->
            services
                .telemetry()
                .pass(resource, done.verdict().state(), Duration.between(start, Instant.now())));
    return outcome.map(
        done -> tracker.backoff.next(done.results(), resource.getSpec().checkInterval()));
  }
}
