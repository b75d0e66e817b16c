package io.coraloperator.api.plan;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.Reported;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A question to the operator: what would these manifests do? */
@Group(Api.GROUP)
@Version(Api.VERSION)
@JsonClassDescription(
    "Asks the operator what a set of manifests would do. kubectl coral plan makes and deletes these; they do not belong in git.")
@AdditionalPrinterColumn(
    name = "Resources",
    jsonPath = ".status.resources",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Reason", jsonPath = Api.READY_REASON)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = Api.CREATED,
    type = AdditionalPrinterColumn.Type.DATE)
public class CoralPlan extends CustomResource<PlanSpec, PlanStatus>
    implements Reported, Namespaced {
  @Override
  @Required
  @JsonPropertyDescription("The manifests.")
  public PlanSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @JsonPropertyDescription("The answers so far.")
  public @Nullable PlanStatus getStatus() {
    return super.getStatus();
  }

  public List<PlanStatus.Answer> answers() {
    return Optional.ofNullable(getStatus()).map(PlanStatus::answers).orElse(List.of());
  }
}
