package io.coraloperator.operator.schedule;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.ResourceAction;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceEvent;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;

/** Asks the operator SDK for a resource's next reconcile. */
public final class WakeSource<R extends HasMetadata> extends SimpleInboundEventSource<R> {
  public WakeSource() {
    super("wakes");
  }

  /**
   * Call while handling a deletion. Afterwards the SDK forgets all it knows under that name, even
   * that a new resource has taken it. So once this reconcile's thread has ended, that one is
   * announced.
   */
  public void announceReplacement(ResourceID id, Context<R> context) {
    Thread handling = Thread.currentThread();
    Thread.startVirtualThread(
        () -> {
          try {
            handling.join();
            context
                .getPrimaryCache()
                .get(id)
                .ifPresent(
                    replacement ->
                        getEventHandler()
                            .handleEvent(new ResourceEvent(ResourceAction.ADDED, id, replacement)));
          } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
          }
        });
  }
}
