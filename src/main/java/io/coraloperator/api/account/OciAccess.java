package io.coraloperator.api.account;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.SecretRef;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the operator signs in to one OCI tenancy. */
@ValidationRule(
    value = "!has(self.endpoint) || self.endpoint.matches('^https://[^\\\\s/@{}]+/?$')",
    message = "endpoint must be an https:// URL with no path")
@ValidationRule(
    value = "!has(self.profile) || has(self.credentialsSecretRef)",
    message = "profile needs credentialsSecretRef")
public record OciAccess(
    @JsonPropertyDescription(
            "A Secret with an API key: the file config of ~/.oci and its PEM file, or the keys tenancy, user, privateKey and optionally passphrase. Without it, the instance principal of the operator's node.")
        @Nullable SecretRef credentialsSecretRef,
    @JsonPropertyDescription(
            "The profile to read from the Secret's config. It defaults to DEFAULT.")
        @Nullable String profile,
    @Default("[]")
        @JsonPropertyDescription(
            "OCIDs of the compartments in which the cluster autoscaler may be given rights, which cover every instance there. Empty allows any compartment, or none if allowedClusters is set.")
        List<String> autoscalerCompartments,
    @Size(max = 2048)
        @JsonPropertyDescription("One URL for every OCI service, in place of OCI's own.")
        @Nullable String endpoint) {}
