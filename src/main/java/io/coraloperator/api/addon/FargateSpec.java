package io.coraloperator.api.addon;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Api;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** A service's Fargate profile. */
public record FargateSpec(
    @JsonPropertyDescription("The pod execution role, which the account's allowedRoles must match.")
        @Required
        @Pattern(Api.ROLE_ARN)
        @Size(max = 700)
        String executionRoleArn,
    @JsonPropertyDescription("Private subnets of the cluster's VPC.")
        @Required
        @Size(min = 1, max = 16)
        List<String> subnetIds,
    @JsonPropertyDescription("Availability zones whose subnets are left out of the profile.")
        @Default("[\"us-east-1d\", \"us-east-1e\", \"ca-central-1d\"]")
        List<String> disallowedZones) {}
