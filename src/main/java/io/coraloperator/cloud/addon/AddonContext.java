package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.helm.Helm;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.diff.Differences;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Step;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A CoralAddon and its cluster, for one reconcile.
 *
 * @param parts the add-ons and pools of this real cluster, under any of its CoralClusters. Once
 *     they have been asked for, a change to one wakes the add-on
 * @param charts the chart of each core service, by its add-on's name
 */
public record AddonContext(
    CoralAddon resource,
    ClusterConnection cluster,
    LiveObjects live,
    Helm helm,
    Supplier<List<ClusterPart>> parts,
    Map<String, UpstreamChart> charts,
    RunContext run) {

  public <P extends ClusterPart> List<P> parts(Class<P> kind) {
    return parts.get().stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  public AddonSpec spec() {
    return resource.getSpec();
  }

  public String addonName() {
    return spec().addonName();
  }

  public Optional<ClusterId> clusterId() {
    return cluster.resource().getSpec().clusterId();
  }

  /** What the cluster's cloud has for this add-on. Refuses a cluster whose cloud has nothing. */
  public <T> T fromCloud(Function<Cloud, Optional<T>> offer) {
    return cluster
        .cloud()
        .flatMap(offer)
        .orElseThrow(
            () ->
                new Problem(
                    Reason.UNSUPPORTED_CLOUD,
                    "%s is not for CoralCluster %s, which %s. Point spec.clusterRef at an EKS cluster, or delete this CoralAddon."
                        .formatted(
                            addonName(),
                            resource.clusterName(),
                            clusterId()
                                .map(id -> "is on " + id.service())
                                .orElse("has no clusterResourceId"))));
  }

  /** Refuses something that exists already, unless the manifest allows taking it over. */
  public void requireAdopt(Object existing) {
    if (!spec().adopt()) {
      throw new Problem(
          Reason.FOREIGN_OBJECT,
          "%s exists, and the operator did not make it. Set spec.adopt to true to take it over; with spec.mode Plan, status.plan first shows what would change."
              .formatted(existing));
    }
  }

  /** A namespace with at least these labels. It is shared, so it is never deleted. */
  public Step namespace(String name, Map<String, String> labels) {
    return new Step(
        "the namespace " + name,
        () -> {
          ObjectId id = ObjectId.of(Namespace.class, "", name);
          ObjectNode wanted = JsonBuilder.object(id).set("metadata.labels", labels).node();
          Optional<ObjectNode> found = live.get(id);
          List<FieldChange> fields =
              found
                  .map(namespace -> Differences.inDeclaredFields(namespace, wanted))
                  .orElse(List.of());
          return found.isPresent() && fields.isEmpty()
              ? Finding.FINE
              : Finding.needed(
                  new Change(
                      found.isEmpty() ? Change.Action.CREATE : Change.Action.UPDATE,
                      live.describe(id),
                      fields,
                      () -> live.apply(id, wanted, Api.OPERATOR)));
        });
  }
}
