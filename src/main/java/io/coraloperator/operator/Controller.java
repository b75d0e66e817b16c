package io.coraloperator.operator;

import io.coraloperator.api.Reported;
import io.coraloperator.operator.schedule.WakeSource;
import io.coraloperator.operator.watch.Watches;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Joins one kind to the operator SDK, which watches its resources and queues their reconciles. */
public abstract class Controller<R extends Reported> implements Reconciler<R> {
  final Services services;
  private final Class<R> kind;
  private final WakeSource<R> wakes = new WakeSource<>();

  Controller(Class<R> kind, Services services) {
    this.kind = kind;
    this.services = services;
  }

  public final Class<R> kind() {
    return kind;
  }

  /** Whether this change of a resource calls for a reconcile. The operator's own writes do not. */
  public abstract boolean asksForReconcile(R after, R before);

  /** Gives the time to the next reconcile, or nothing if the resource needs no more. */
  public abstract Optional<Duration> reconcileOnce(R cached, boolean deleted);

  /** Narrows the resources that this operator runs. */
  abstract void select(ControllerConfigurationOverrider<R> config, Watches watches);

  final void wake(ResourceID id) {
    wakes.propagateEvent(id);
  }

  final void register(Operator operator, Watches watches) {
    operator.register(
        this,
        config ->
            select(
                config
                    // Finalizers go on only with the first write, so the SDK must not add one.
                    .withTriggerReconcilerOnAllEvents(true)
                    .withGenerationAware(false)
                    .withOnUpdateFilter(this::asksForReconcile)
                    // For a reconcile that fails on the management cluster itself.
                    .withRetry(
                        new GenericRetry()
                            .setInitialInterval(1000)
                            .setIntervalMultiplier(2)
                            .setMaxInterval(60_000)
                            .withoutMaxAttempts()),
                watches));
  }

  @Override
  public final List<EventSource<?, R>> prepareEventSources(EventSourceContext<R> sdk) {
    return List.of(wakes);
  }

  @Override
  public final UpdateControl<R> reconcile(R cached, Context<R> sdk) {
    if (sdk.isPrimaryResourceDeleted()) {
      wakes.announceReplacement(ResourceID.fromResource(cached), sdk);
    }
    UpdateControl<R> control = UpdateControl.noUpdate();
    return reconcileOnce(cached, sdk.isPrimaryResourceDeleted())
        .map(control::rescheduleAfter)
        .orElse(control);
  }
}
