package io.coraloperator.api.account;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.SecretRef;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.support.Glob;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The boundary of trust: who may use these credentials, and for what. */
@ValidationRule(
    value =
        "!has(self.apiServerProxy) || self.apiServerProxy.matches('^http://[A-Za-z0-9.-]+:[0-9]+/?$') && isURL(self.apiServerProxy) && url(self.apiServerProxy).getPort().size() <= 5 && int(url(self.apiServerProxy).getPort()) <= 65535",
    message =
        "apiServerProxy must look like http://proxy.example.com:3128, with a port, and any credentials in apiServerProxySecretRef")
@ValidationRule(
    value = "!has(self.apiServerProxySecretRef) || has(self.apiServerProxy)",
    message = "apiServerProxySecretRef needs apiServerProxy")
public record AccountSpec(
    @Default("[]")
        @JsonPropertyDescription(
            "Namespaces whose resources may use this account: \"*\" for all, empty for none.")
        List<String> allowedNamespaces,
    @Default("[]")
        @JsonPropertyDescription(
            "Patterns of cluster ids, where * stands for any text. Empty allows every cluster that the credentials reach.")
        List<String> allowedClusters,
    @Default("[]")
        @JsonPropertyDescription(
            "Patterns of the ARNs of existing IAM roles that a manifest may name. Empty allows none.")
        List<String> allowedRoles,
    @JsonPropertyDescription(
            "Patterns of the resource ids of existing Azure managed identities that a manifest may name. Unset or empty allows none.")
        @Nullable List<String> allowedIdentities,
    @JsonPropertyDescription(
            "Patterns of the ARNs of the IAM policies that EKS recommends for its add-ons. A managed add-on whose policies all match gets a role with them. Unset or empty allows none.")
        @Nullable List<String> allowedAddonPolicies,
    @Default("{}")
        @Size(max = 40)
        @JsonPropertyDescription("Tags for everything that the operator creates.")
        Map<String, String> tags,
    @Size(max = 300)
        @JsonPropertyDescription(
            "An HTTP CONNECT proxy, as http://host:port, through which this account's clusters' API servers are reached.")
        @Nullable String apiServerProxy,
    @JsonPropertyDescription("A Secret with the keys username and password, for apiServerProxy.")
        @Nullable SecretRef apiServerProxySecretRef,
    @JsonPropertyDescription("Access to AWS. {} means the operator pod's own identity.")
        @Nullable AwsAccess aws,
    @JsonPropertyDescription("Access to Azure. {} means the operator pod's own workload identity.")
        @Nullable AzureAccess azure,
    @JsonPropertyDescription(
            "Access to OCI. {} means the instance principal of the operator's node.")
        @Nullable OciAccess oci) {

  public boolean allowsNamespace(String namespace) {
    return matches(allowedNamespaces, namespace, Glob.CASE_SENSITIVE);
  }

  public boolean allowsCluster(ClusterId id) {
    return allowedClusters.isEmpty()
        || matches(
            allowedClusters,
            id.toString(),
            id instanceof ClusterId.Eks ? Glob.CASE_SENSITIVE : Glob.IGNORING_CASE);
  }

  /** IAM names ignore case. */
  public boolean allowsRole(String roleArn) {
    return matches(allowedRoles, roleArn, Glob.IGNORING_CASE);
  }

  public boolean allowsAddonPolicy(String policyArn) {
    return allowedAddonPolicies != null
        && matches(allowedAddonPolicies, policyArn, Glob.IGNORING_CASE);
  }

  public boolean allowsIdentity(String resourceId) {
    return allowedIdentities != null && matches(allowedIdentities, resourceId, Glob.IGNORING_CASE);
  }

  /** Rights over a whole compartment reach past allowedClusters, so that takes the owner's word. */
  public boolean allowsAutoscalerIn(String compartment) {
    return (oci == null || oci.autoscalerCompartments().isEmpty())
        ? allowedClusters.isEmpty()
        : matches(oci.autoscalerCompartments(), compartment, Glob.IGNORING_CASE);
  }

  private static boolean matches(List<String> patterns, String text, Glob dialect) {
    return patterns.stream().anyMatch(pattern -> dialect.matches(pattern.strip(), text));
  }
}
