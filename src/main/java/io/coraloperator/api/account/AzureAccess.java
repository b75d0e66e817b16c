package io.coraloperator.api.account;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.SecretRef;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the operator signs in to one Azure tenant. */
@ValidationRule(
    value = "!has(self.credentialsSecretRef) || (has(self.tenantId) && has(self.clientId))",
    message = "a client secret needs tenantId and clientId")
@ValidationRule(
    value =
        "!has(self.resourceManagerEndpoint) || self.resourceManagerEndpoint.matches('^https://\\\\S+$')",
    message = "resourceManagerEndpoint must be an https:// URL")
@ValidationRule(
    value = "!has(self.authorityHost) || self.authorityHost.matches('^https://\\\\S+$')",
    message = "authorityHost must be an https:// URL")
public record AzureAccess(
    @JsonPropertyDescription(
            "The Entra tenant. With workload identity it defaults to the operator pod's.")
        @Nullable String tenantId,
    @JsonPropertyDescription(
            "The application or managed identity. With workload identity it defaults to the operator pod's.")
        @Nullable String clientId,
    @JsonPropertyDescription("A Secret with AZURE_CLIENT_SECRET. Without it, workload identity.")
        @Nullable SecretRef credentialsSecretRef,
    @Size(max = 2048)
        @JsonPropertyDescription(
            "Resource Manager's URL, for Azure clouds other than the public one.")
        @Nullable String resourceManagerEndpoint,
    @Size(max = 2048)
        @JsonPropertyDescription("Entra's URL, for Azure clouds other than the public one.")
        @Nullable String authorityHost,
    @Size(max = 32)
        @JsonPropertyDescription(
            "Azure container registries, such as example.azurecr.io/charts, whose charts are pulled with a token from this sign-in. A path limits it to the charts below.")
        @Nullable List<String> registries)
    implements Registries {}
