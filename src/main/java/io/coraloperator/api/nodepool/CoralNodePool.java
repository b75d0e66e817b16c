package io.coraloperator.api.nodepool;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Gated;
import io.coraloperator.api.StatusCondition;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One node pool of a CoralCluster. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription("One node pool of a CoralCluster.")
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".spec.clusterRef.name")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Api.READY_STATUS)
@AdditionalPrinterColumn(name = "Declared", jsonPath = ".status.declaredSize")
@AdditionalPrinterColumn(
    name = "Size",
    jsonPath = ".status.live.size",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Holder", jsonPath = ".status.live.heldBy")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Api.READY_REASON)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = Api.CREATED,
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Pool", jsonPath = ".spec.name", priority = 1)
@AdditionalPrinterColumn(
    name = "Minimum",
    jsonPath = ".status.live.minimum",
    type = AdditionalPrinterColumn.Type.INTEGER,
    priority = 1)
@AdditionalPrinterColumn(
    name = "Kubernetes",
    jsonPath = ".status.live.kubernetesVersion",
    priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = Api.READY_MESSAGE, priority = 1)
@AdditionalSelectableField(jsonPath = ".spec.clusterRef.name")
public class CoralNodePool extends CustomResource<NodePoolSpec, NodePoolStatus>
    implements ClusterPart {
  /** Borne by the resource that has made or adopted its pool. */
  public static final String FINALIZER = Api.GROUP + "/node-pool";

  @Override
  @Required
  @JsonPropertyDescription("The pool that the cluster should have.")
  public NodePoolSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @JsonPropertyDescription("What the operator found at its last reconcile.")
  public @Nullable NodePoolStatus getStatus() {
    return super.getStatus();
  }

  /** The status of the last reconcile, or an empty one. */
  public NodePoolStatus lastStatus() {
    return requireNonNullElse(getStatus(), NodePoolStatus.NONE);
  }

  /** Which pool it is, and which manifest has been carried out. */
  @Override
  public String outcome() {
    NodePoolStatus status = lastStatus();
    return (status.live() == null ? "" : status.live().id())
        + " "
        + status
            .condition("Ready")
            .filter(StatusCondition::holds)
            .map(StatusCondition::observedGeneration)
            .orElse(0L);
  }

  @Override
  public String claimed() {
    return "node pool " + getSpec().name();
  }

  @Override
  public String finalizer() {
    return FINALIZER;
  }

  @Override
  public Optional<Gated> gated() {
    return Optional.of(
        new Gated(
            "pools",
            Optional.empty(),
            List.of(),
            List.of("/size", "/autoscaling", "/ignoreSizeDrift"),
            "",
            List.of(),
            true));
  }
}
