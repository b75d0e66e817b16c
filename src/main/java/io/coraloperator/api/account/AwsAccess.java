package io.coraloperator.api.account;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.SecretRef;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the operator signs in to one AWS account. */
@ValidationRule(
    value =
        "!has(self.endpoint) || self.endpoint.matches('^(https://[^\\\\s/@]+|http://(localhost|127([.][0-9]{1,3}){3}|\\\\[::1\\\\])(:[0-9]+)?)(/\\\\S*)?$')",
    message = "endpoint must be an https:// URL; http:// is allowed only on loopback")
@ValidationRule(
    value =
        "!has(self.roleArn) || self.roleArn.matches('^arn:aws[a-z-]*:iam::[0-9]{12}:role/\\\\S+$')",
    message = "roleArn must look like arn:aws:iam::123456789012:role/name")
@ValidationRule(
    value = "!has(self.externalId) || has(self.roleArn)",
    message = "externalId needs roleArn")
public record AwsAccess(
    @JsonPropertyDescription(
            "A Secret with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and optionally AWS_SESSION_TOKEN. Without it, the operator pod's own identity.")
        @Nullable SecretRef credentialsSecretRef,
    @Size(max = 2048) @JsonPropertyDescription("A role to assume with those credentials.")
        @Nullable String roleArn,
    @JsonPropertyDescription("The external id that the role asks for.") @Nullable String externalId,
    @JsonPropertyDescription(
            "The ARN of a policy to set as the permissions boundary of every role that the operator creates.")
        @Nullable String permissionsBoundary,
    @Size(max = 2048)
        @JsonPropertyDescription("One URL for every AWS service, in place of AWS's own.")
        @Nullable String endpoint,
    @Size(max = 32)
        @JsonPropertyDescription(
            "ECR registries, such as 123456789012.dkr.ecr.eu-west-1.amazonaws.com/charts, whose charts are pulled with a token from this sign-in. A path limits it to the charts below.")
        @Nullable List<String> registries)
    implements Registries {}
