package io.coraloperator.operator.watch;

import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells whether a resource is going only because its namespace or its CRD is. The resource is woken
 * when that changes.
 */
@Singleton
public final class Teardown {
  private final KubernetesClient management;
  private final Watches watches;

  /** Each watch starts with the first deletion that needs it. */
  private final Map<String, Boolean> watched = new ConcurrentHashMap<>();

  Teardown(KubernetesClient management, Watches watches) {
    this.management = management;
    this.watches = watches;
  }

  public boolean definitionIsGoing(HasMetadata resource, ReconcileContext context) {
    return isGoing(CustomResourceDefinition.class, resource.getFullResourceName(), context);
  }

  public boolean namespaceIsGoing(HasMetadata resource, ReconcileContext context) {
    return isGoing(Namespace.class, resource.getMetadata().getNamespace(), context);
  }

  private <T extends HasMetadata> boolean isGoing(
      Class<T> kind, String name, ReconcileContext context) {
    context.dependOn(new Wakeups.Topic(kind, name));
    try {
      // The API server marks it before it deletes the first resource, and a watch could lag.
      T found = management.resources(kind).withName(name).get();
      if (found == null || found.isMarkedForDeletion()) {
        return true;
      }
      boolean all = kind == Namespace.class;
      watched.computeIfAbsent(
          all ? "namespaces" : name,
          _ -> {
            var objects = management.resources(kind);
            watches.watchDeletions(
                kind, (all ? objects : objects.withName(name)).runnableInformer(0));
            return true;
          });
      return false;
    } catch (KubernetesClientException refused) {
      if (refused.getCode() != 403) {
        throw refused;
      }
      throw new Problem(
          Reason.CLUSTER_ACCESS_DENIED,
          "The operator may not read and watch the %s %s, so it cannot tell whether that is being deleted. Give it the ClusterRole of this version's chart."
              .formatted(kind.getSimpleName(), name));
    }
  }
}
