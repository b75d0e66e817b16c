package io.coraloperator.api.addon;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.Gated;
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

/** One add-on of a CoralCluster. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "One add-on of a CoralCluster: a managed EKS add-on, a core service, any Helm chart, priority classes or DNS mappings.")
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".spec.clusterRef.name")
@AdditionalPrinterColumn(name = "Addon", jsonPath = ".status.addon")
@AdditionalPrinterColumn(name = "Version", jsonPath = ".status.version")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Api.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = Api.READY_REASON)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = Api.CREATED,
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Mode", jsonPath = ".spec.mode", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = Api.READY_MESSAGE, priority = 1)
@AdditionalSelectableField(jsonPath = ".spec.clusterRef.name")
public class CoralAddon extends CustomResource<AddonSpec, AddonStatus> implements ClusterPart {
  /** Borne by the resource that must remove the add-on before it goes. */
  public static final String FINALIZER = Api.GROUP + "/addon";

  @Override
  @Required
  @JsonPropertyDescription("The add-on, and the cluster that should have it.")
  public AddonSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @JsonPropertyDescription("What the operator found at its last reconcile.")
  public @Nullable AddonStatus getStatus() {
    return super.getStatus();
  }

  /** The status of the last reconcile, or an empty one. */
  public AddonStatus lastStatus() {
    return requireNonNullElse(getStatus(), AddonStatus.NONE);
  }

  @Override
  public String claimed() {
    if (getSpec().helm() != null) {
      ReleaseSpec.Place release = getSpec().helmRelease();
      return "the Helm release " + release.namespace() + "/" + release.name();
    }
    return (getSpec().managed() == null ? "the add-on " : "the EKS add-on ")
        + getSpec().addonName();
  }

  @Override
  public String finalizer() {
    return FINALIZER;
  }

  @Override
  public Optional<Gated> gated() {
    AddonSpec spec = getSpec();
    Optional<AddonChart> chart = Optional.ofNullable(spec.chart());
    String subject =
        chart.map(AddonChart::name).filter(_ -> spec.helm() != null).orElseGet(spec::addonName);
    Optional<String> version =
        chart
            .map(AddonChart::version)
            .or(
                () ->
                    Optional.ofNullable(spec.managed())
                        .map(ManagedAddonSpec::version)
                        .filter(asked -> !asked.matches("default|latest")));
    return Optional.of(
        new Gated(
            "add-on " + subject,
            version.map(exact -> chart.map(AddonChart::name).orElse(subject) + " " + exact),
            requireNonNullElse(spec.valuesFrom(), List.of()),
            List.of("/chart/pullSecretRef", "/ignoreDrift", "/values", "/valuesFrom"),
            spec.managed() == null ? "/chart/version" : "/managed/version",
            List.of(),
            false));
  }
}
