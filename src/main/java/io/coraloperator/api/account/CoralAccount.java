package io.coraloperator.api.account;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.coraloperator.api.Reported;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** Cloud credentials, and which namespaces may use them. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription("Cloud credentials, and which namespaces may use them.")
@AdditionalPrinterColumn(name = "Namespaces", jsonPath = ".spec.allowedNamespaces")
@AdditionalPrinterColumn(name = "Ready", jsonPath = Api.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = Api.READY_REASON)
@AdditionalPrinterColumn(
    name = "Checked",
    jsonPath = ".status.checkedAt",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = Api.CREATED,
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Clusters", jsonPath = ".spec.allowedClusters", priority = 1)
@AdditionalPrinterColumn(name = "AWS", jsonPath = ".status.aws.principal", priority = 1)
@AdditionalPrinterColumn(name = "Azure", jsonPath = ".status.azure.principal", priority = 1)
@AdditionalPrinterColumn(name = "OCI", jsonPath = ".status.oci.principal", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = Api.READY_MESSAGE, priority = 1)
public class CoralAccount extends CustomResource<AccountSpec, AccountStatus> implements Reported {
  /** Borne while resources that have something to clean up act through the account. */
  public static final String FINALIZER = Api.GROUP + "/in-use";

  @Override
  @Required
  @JsonPropertyDescription("The credentials and their boundary.")
  public AccountSpec getSpec() {
    return super.getSpec();
  }

  @Override
  @JsonPropertyDescription("Whether each cloud accepts the credentials.")
  public @Nullable AccountStatus getStatus() {
    return super.getStatus();
  }

  /** The status of the last reconcile, or an empty one. */
  public AccountStatus lastStatus() {
    return requireNonNullElse(getStatus(), AccountStatus.NONE);
  }
}
