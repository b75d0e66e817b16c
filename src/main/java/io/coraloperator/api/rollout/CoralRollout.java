package io.coraloperator.api.rollout;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.Reported;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** A gate that lets a change through a fleet wave by wave. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription(
    "A gate that lets a change through the CoralClusters that name it, wave by wave.")
@AdditionalPrinterColumn(name = "Change", jsonPath = ".status.change")
@AdditionalPrinterColumn(name = "Wave", jsonPath = ".status.wave")
@AdditionalPrinterColumn(
    name = "Done",
    jsonPath = ".status.done",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Waiting",
    jsonPath = ".status.waiting",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Failed",
    jsonPath = ".status.failed",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Ready", jsonPath = Api.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = Api.READY_REASON)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = Api.CREATED,
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = Api.READY_MESSAGE, priority = 1)
public class CoralRollout extends CustomResource<RolloutSpec, RolloutStatus>
    implements Reported, Namespaced {
  @Override
  @Required
  @JsonPropertyDescription("The waves, in order.")
  public RolloutSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @JsonPropertyDescription("How far each change has come.")
  public @Nullable RolloutStatus getStatus() {
    return super.getStatus();
  }

  public RolloutStatus lastStatus() {
    return requireNonNullElse(getStatus(), RolloutStatus.NONE);
  }
}
