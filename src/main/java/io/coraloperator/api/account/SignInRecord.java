package io.coraloperator.api.account;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Whom one cloud took an account's credentials for, and when. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SignInRecord(
    @Required
        @JsonPropertyDescription(
            "Whom the operator signs in as: an AWS ARN, an Entra client id, or an OCI user or instance principal.")
        String principal,
    @JsonPropertyDescription("When the cloud last accepted the credentials.")
        @Nullable String verifiedAt) {

  public static SignInRecord verified(String principal, Instant now) {
    return new SignInRecord(principal, now.truncatedTo(ChronoUnit.SECONDS).toString());
  }
}
