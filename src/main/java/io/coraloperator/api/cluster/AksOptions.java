package io.coraloperator.api.cluster;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The agent's identity on AKS. */
@ValidationRule(
    value =
        "!has(self.roleDefinitionId) || self.roleDefinitionId.matches('(?i)^(.*/roleDefinitions/)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$')",
    message = "roleDefinitionId must be a role definition's GUID or resource id")
public record AksOptions(
    @Size(max = 512)
        @JsonPropertyDescription(
            "The GUID of an existing role with exactly Coral's actions, to assign in place of the one that the operator finds or creates.")
        @Nullable String roleDefinitionId,
    @Default("[]")
        @Size(max = 2000)
        @JsonPropertyDescription(
            "Scopes in which the role may be assigned, such as /subscriptions/<id>. The cluster's subscription is always covered.")
        List<String> roleAssignableScopes,
    @Default("false")
        @JsonPropertyDescription(
            "Lets the operator turn on the cluster's OIDC issuer and workload identity. Turning the issuer on restarts the API server, which can be down meanwhile, and cannot be undone.")
        boolean enableWorkloadIdentity,
    @JsonPropertyDescription(
            "Lets the agent read the subscription's spot quota and placement scores, by the role that newer builds of zoorikctl assign. Unset, the identity keeps what it has, and a new one lacks the role.")
        @Nullable Boolean spotCapacity) {}
