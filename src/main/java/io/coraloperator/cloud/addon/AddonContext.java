package io.coraloperator.cloud.addon;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.addon.AddonSpec;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.cloud.ClusterConnection;
import io.coraloperator.cloud.aws.EksCluster;
import io.coraloperator.fleet.Fleet;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectDiff;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A CoralAddon and its cluster, for one reconcile. */
public record AddonContext(
    CoralAddon resource,
    ClusterConnection cluster,
    LiveObjects live,
    Fleet fleet,
    ReconcileContext context) {
  public AddonContext(
      CoralAddon resource, ClusterConnection cluster, Fleet fleet, ReconcileContext context) {
    this(resource, cluster, new LiveObjects(cluster.target()), fleet, context);
  }

  /**
   * The pools of this real cluster, under any of its CoralClusters. A change to one wakes the
   * add-on.
   */
  public List<CoralNodePool> pools() {
    return Stream.concat(
            Stream.of(cluster.resource()), fleet.sameCluster(cluster.resource(), context).stream())
        .flatMap(same -> fleet.partsOf(same, context).stream())
        .filter(CoralNodePool.class::isInstance)
        .map(CoralNodePool.class::cast)
        .toList();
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

  /** Refuses a cluster of any other cloud. */
  public ClusterId.Eks eksId() {
    if (clusterId().orElse(null) instanceof ClusterId.Eks id) {
      return id;
    }
    throw new Problem(
        Reason.UNSUPPORTED_CLOUD,
        "%s is not for CoralCluster %s, which %s. Point spec.clusterRef at an EKS cluster, or delete this CoralAddon."
            .formatted(
                addonName(),
                resource.clusterName(),
                clusterId().map(id -> "is on " + id.service()).orElse("has no clusterResourceId")));
  }

  public Supplier<EksCluster> eks() {
    return cluster.cloud(EksCluster.class);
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
              found.map(namespace -> ObjectDiff.between(wanted, namespace)).orElse(List.of());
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
