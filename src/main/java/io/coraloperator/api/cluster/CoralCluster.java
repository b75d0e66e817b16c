package io.coraloperator.api.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.Gated;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RemovalRecord;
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

/** One existing cluster, and Coral's identity and agent on it. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription("One existing cluster, and Coral's identity and agent on it.")
@AdditionalPrinterColumn(name = "Cloud", jsonPath = ".status.cloud")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Api.READY_STATUS)
@AdditionalPrinterColumn(name = "Agent", jsonPath = ".status.agentVersion")
@AdditionalPrinterColumn(name = "Reason", jsonPath = Api.READY_REASON)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = Api.CREATED,
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Mode", jsonPath = ".spec.mode", priority = 1)
@AdditionalPrinterColumn(name = "Kubernetes", jsonPath = ".status.kubernetesVersion", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = Api.READY_MESSAGE, priority = 1)
@AdditionalSelectableField(jsonPath = ".spec.accountRef.name")
@AdditionalSelectableField(jsonPath = ".spec.rolloutRef.name")
public class CoralCluster extends CustomResource<ClusterSpec, ClusterStatus> implements Managed {
  /** Borne by the resource that must disconnect the agent before it goes. */
  public static final String FINALIZER = Api.GROUP + "/connection";

  /** What every CoralCluster with an agent claims. */
  public static final String AGENT = "this cluster's agent";

  @Override
  @Required
  @JsonPropertyDescription("The cluster, and the agent that it should run.")
  public ClusterSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @JsonPropertyDescription("What the operator found at its last reconcile.")
  public @Nullable ClusterStatus getStatus() {
    return super.getStatus();
  }

  /** The status of the last reconcile, or an empty one. */
  public ClusterStatus lastStatus() {
    return requireNonNullElse(getStatus(), ClusterStatus.NONE);
  }

  @Override
  public String finalizer() {
    return FINALIZER;
  }

  @Override
  public String claimed() {
    return AGENT;
  }

  /** Release 0.1.0 started a disconnect at once, and recorded only its progress. */
  @Override
  public Optional<RemovalRecord> removal() {
    return Managed.super
        .removal()
        .or(
            () ->
                Optional.ofNullable(lastStatus().disconnect())
                    .filter(_ -> claim().isEmpty())
                    .map(
                        begun ->
                            new RemovalRecord(
                                RemovalRecord.State.STARTED,
                                begun.startedAt(),
                                begun.startedAt())));
  }

  @Override
  public boolean leaving() {
    return isMarkedForDeletion() || getSpec().agent() == null;
  }

  @Override
  public Optional<Gated> gated() {
    return Optional.ofNullable(getSpec().agent())
        .map(
            agent ->
                new Gated(
                    "agent",
                    Optional.of(agent.chart().name() + " " + agent.chart().version()),
                    agent.valuesFrom(),
                    List.of(
                        "/clusterResourceId",
                        "/accountRef",
                        "/kubeconfigSecretRef",
                        "/rolloutRef",
                        "/agent/adopt",
                        "/agent/connectTokenSecretRef",
                        "/agent/chart/pullSecretRef",
                        "/agent/ignoreDrift",
                        "/agent/values",
                        "/agent/valuesFrom"),
                    "/agent/chart/version",
                    Boolean.FALSE.equals(agent.lowerMinimums())
                        ? List.of("/agent/lowerMinimums")
                        : List.of(),
                    false));
  }
}
