package io.coraloperator.operator;

import io.coraloperator.api.Api;
import io.coraloperator.api.Managed;
import io.coraloperator.operator.gate.RolloutView;
import io.coraloperator.operator.schedule.ReconcileHistory;
import io.coraloperator.operator.schedule.WorkLimiter.Urgency;
import io.coraloperator.operator.watch.Overlay;
import io.coraloperator.operator.watch.Wakeups;
import io.coraloperator.operator.watch.Watches;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StaleView;
import io.coraloperator.plan.Unreviewed;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Runs a kind that manages something on a cluster. The kind says what should exist; this decides
 * when to look.
 */
public abstract class ManagedController<R extends Managed> extends Controller<R> {
  private final Map<ResourceID, ReconcileHistory> histories = new ConcurrentHashMap<>();

  protected ManagedController(Class<R> kind, Services services) {
    super(kind, services);
    services.telemetry().register(HasMetadata.getKind(kind));
  }

  protected abstract DesiredState desired(R resource, ReconcileContext context);

  protected abstract Optional<RolloutView> rolloutOf(R resource, ReconcileContext context);

  protected Controls controls(R resource) {
    return new Controls(List.of(resource));
  }

  /** Whether the shard selector applies to this kind's own labels. */
  protected boolean shardedByLabel() {
    return true;
  }

  /** For a kind that is not sharded by label: whether this operator runs the resource. */
  protected boolean runs(R resource, ReconcileContext context) {
    return true;
  }

  /** How long a reconcile that nobody has asked for must wait, to keep within a cloud's rate. */
  protected Duration postponement(R resource) {
    return Duration.ZERO;
  }

  @Override
  final void select(ControllerConfigurationOverrider<R> config, Watches watches) {
    config
        .settingNamespaces(
            watches.namespaces.isEmpty()
                ? Set.of(Constants.WATCH_ALL_NAMESPACES)
                : watches.namespaces)
        .withLabelSelector(watches.shardSelector.filter(_ -> shardedByLabel()).orElse(null));
  }

  @Override
  public final boolean asksForReconcile(R after, R before) {
    boolean statusLost = after.claim().isEmpty() && before.claim().isPresent();
    // Another shard can have missed that this one had just started.
    boolean disowned = Reason.NO_SHARD.isThatOf(after) && !Reason.NO_SHARD.isThatOf(before);
    return statusLost || disowned || !requests(after).equals(requests(before));
  }

  /** The parts of a resource whose change asks for a reconcile. Deletion raises the generation. */
  private static List<Object> requests(Managed resource) {
    return List.of(
        resource.getMetadata().getUid(),
        resource.request(),
        resource.annotation(Api.REENROL_AT),
        resource.leaving() && resource.removalConfirmed());
  }

  @Override
  public final Optional<Duration> reconcileOnce(R cached, boolean deleted) {
    Duration wait = deleted || isAwaited(cached) ? Duration.ZERO : postponement(cached);
    return wait.isPositive()
        ? Optional.of(wait)
        : services.limiter().take(urgency(cached), () -> reconcileLatest(cached, deleted));
  }

  /**
   * Plans a resource that nobody has applied, among those of the overlay. It has no more priority
   * than a routine check.
   */
  public final Forecast forecast(Managed proposed, Overlay others, Unreviewed limits) {
    R resource = kind().cast(proposed);
    return services
        .limiter()
        .take(
            Urgency.ROUTINE,
            () ->
                unheard(
                    resource,
                    context ->
                        others.during(
                            () -> {
                              context.restrictTo(limits);
                              return new Forecasting(
                                      resource,
                                      desired(resource, context),
                                      controls(resource),
                                      context)
                                  .run(resource.gated().flatMap(_ -> rolloutOf(resource, context)));
                            })));
  }

  /** See {@link #postponement}. */
  public final Duration postponementOf(Managed resource) {
    return postponement(kind().cast(resource));
  }

  private <T> T unheard(R resource, Function<ReconcileContext, T> run) {
    Wakeups.Listener nobody = services.wakeups().new Listener("", () -> {});
    var context = new ReconcileContext(services, resource, nobody);
    try {
      return run.apply(context);
    } finally {
      nobody.clear();
      context.close();
    }
  }

  private Urgency urgency(R resource) {
    Optional<ReconcileHistory> history =
        Optional.ofNullable(histories.get(ResourceID.fromResource(resource)));
    if (history.filter(ReconcileHistory::waitHasMoved).isPresent()) {
      return Urgency.UNDER_WAY;
    }
    return isAwaited(resource) || history.filter(ReconcileHistory::inputHasChanged).isPresent()
        ? Urgency.NEW
        : Urgency.ROUTINE;
  }

  /** Whether a person is likely to be waiting for the result. */
  private static boolean isAwaited(Managed resource) {
    return resource.hasNewRequest()
        || (resource.leaving() && resource.removalConfirmed())
        || Reason.PROGRESSING.isThatOf(resource);
  }

  private Optional<Duration> reconcileLatest(R cached, boolean deleted) {
    ResourceID id = ResourceID.fromResource(cached);
    // The cache can lag behind the last reconcile's own writes.
    R resource = deleted ? null : services.management().resource(cached).get();
    ReconcileHistory known = histories.get(id);
    if (known != null && (resource == null || !known.uid.equals(resource.getMetadata().getUid()))) {
      histories.remove(id);
      known.stop();
      services.telemetry().forget(known.uid);
    }
    return resource == null
        ? Optional.empty()
        : run(
            resource,
            histories.computeIfAbsent(
                id,
                _ ->
                    new ReconcileHistory(
                        resource.getMetadata().getUid(), services, () -> wake(id))));
  }

  private Optional<Duration> run(R resource, ReconcileHistory history) {
    Instant start = services.clock().instant();
    boolean settled = history.settledBefore(resource);
    ReconcileContext context = history.begin(resource);
    if (!runs(resource, context)) {
      services.telemetry().forget(history.uid);
      return Optional.empty();
    }
    Controls controls = controls(resource);
    context.planning = controls.planning();
    var kind =
        new Reconciliation.Kind() {
          @Override
          public DesiredState desired(Managed copy) {
            return ManagedController.this.desired(kind().cast(copy), context);
          }

          @Override
          public Optional<RolloutView> rollout() {
            return rolloutOf(resource, context);
          }
        };
    Optional<Reconciliation.Outcome> outcome = Optional.empty();
    try {
      outcome =
          new Reconciliation(resource, kind, controls, context, services, history.undone, settled)
              .run();
    } catch (StaleView stale) {
      return Optional.of(history.backoff.afterStaleView());
    } finally {
      history.end(context, outcome.map(Reconciliation.Outcome::results).orElse(List.of()));
    }
    outcome.ifPresent(
        done ->
            services
                .telemetry()
                .reconciled(
                    context.writer().latest(),
                    done.verdict(),
                    Duration.between(start, context.now())));
    return outcome.map(
        done ->
            ObjectUtils.min(
                history.backoff.next(done.results(), resource.getSpec().checkInterval()),
                done.checkWithin().orElse(ChronoUnit.FOREVER.getDuration())));
  }
}
