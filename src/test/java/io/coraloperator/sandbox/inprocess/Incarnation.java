package io.coraloperator.sandbox.inprocess;

import io.coraloperator.api.Reported;
import io.coraloperator.kube.KubernetesClients;
import io.coraloperator.operator.Controller;
import io.coraloperator.operator.schedule.Timer;
import io.coraloperator.operator.watch.Watches;
import io.coraloperator.sandbox.SandboxClock;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * One start of the operator in this process: its real controllers and watches, with the {@link
 * Agenda} in place of the SDK's queue.
 */
final class Incarnation implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Incarnation.class);

  final Agenda agenda = new Agenda();
  final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final KubernetesClient client;
  private final Watches watches;

  /** Of the kinds that only the SDK would watch. */
  private final List<SharedIndexInformer<? extends HasMetadata>> own = new ArrayList<>();

  Incarnation(Beans beans, Config management) {
    // Watches then pass each event on before they take the next, so a cache that is current has
    // woken all.
    client =
        beans
            .get(KubernetesClients.class)
            .builder(management, _ -> {})
            .withTaskExecutor(Runnable::run)
            .build();
    beans
        .with(KubernetesClient.class, client)
        .with(MeterRegistry.class, meters)
        .with(InstantSource.class, SandboxClock::now)
        .with(Timer.class, agenda);
    watches = beans.get(Watches.class);
    for (Controller<?> controller : beans.all(Controller.class)) {
      follow(controller);
    }
  }

  /** Whether each cache has the versions that are stored, which are given by their keys in etcd. */
  boolean hasSeen(NavigableMap<String, Long> stored) {
    return informers()
        .filter(
            informer ->
                !List.of(Namespace.class, CustomResourceDefinition.class)
                    .contains(informer.getApiTypeClass()))
        .allMatch(
            informer -> {
              Class<?> kind = informer.getApiTypeClass();
              String prefix =
                  (HasMetadata.getGroup(kind) + "/" + HasMetadata.getPlural(kind) + "/")
                      .replaceFirst("^/", "");
              return informer.getStore().list().stream()
                  .map(object -> Long.valueOf(object.getMetadata().getResourceVersion()))
                  .collect(Collectors.toSet())
                  .equals(Set.copyOf(stored.subMap(prefix, prefix + "~").values()));
            });
  }

  private Stream<SharedIndexInformer<? extends HasMetadata>> informers() {
    return Stream.concat(watches.informers().stream(), own.stream());
  }

  private <R extends Reported> void follow(Controller<R> controller) {
    Map<ResourceID, R> known = new ConcurrentHashMap<>();
    Set<ResourceID> deleted = ConcurrentHashMap.newKeySet();
    var queue =
        new Object() {
          void add(ResourceID id, Duration delay) {
            agenda.put(List.of(controller, id), delay, () -> reconcile(id));
          }

          void reconcile(ResourceID id) {
            try {
              controller
                  .reconcileOnce(known.get(id), deleted.contains(id))
                  .ifPresent(delay -> add(id, delay));
            } catch (RuntimeException e) {
              LOG.warn("A reconcile failed, and is tried again", e);
              add(id, Duration.ofSeconds(1));
            }
          }
        };
    var wakes = controller.prepareEventSources(null).getFirst();
    wakes.setEventHandler(event -> queue.add(event.getRelatedCustomResourceID(), Duration.ZERO));
    wakes.start();
    watches.informers().stream()
        .filter(informer -> informer.getApiTypeClass() == controller.kind())
        .findFirst()
        .orElseGet(
            () -> {
              own.add(client.resources(controller.kind()).inAnyNamespace().inform());
              return own.getLast();
            })
        .addEventHandler(
            new ResourceEventHandler<HasMetadata>() {
              @Override
              public void onAdd(HasMetadata object) {
                see(object, false, true);
              }

              @Override
              public void onUpdate(HasMetadata before, HasMetadata after) {
                see(
                    after,
                    false,
                    controller.asksForReconcile(
                        controller.kind().cast(after), controller.kind().cast(before)));
              }

              @Override
              public void onDelete(HasMetadata object, boolean finalStateUnknown) {
                see(object, true, true);
              }

              private void see(HasMetadata object, boolean gone, boolean asks) {
                ResourceID id = ResourceID.fromResource(object);
                known.put(id, controller.kind().cast(object));
                var _ = gone ? deleted.add(id) : deleted.remove(id);
                if (asks) {
                  queue.add(id, Duration.ZERO);
                }
              }
            });
  }

  @Override
  public void close() {
    informers().forEach(SharedIndexInformer::stop);
    client.close();
  }
}
