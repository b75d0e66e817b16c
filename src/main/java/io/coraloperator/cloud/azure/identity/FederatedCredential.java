package io.coraloperator.cloud.azure.identity;

import java.util.List;

/** Lets one subject of one OIDC issuer sign in as a managed identity. */
public record FederatedCredential(
    String name, String issuer, String subject, List<String> audiences) {

  public static FederatedCredential forWorkload(String name, String issuer, String subject) {
    return new FederatedCredential(name, issuer, subject, List.of("api://AzureADTokenExchange"));
  }

  /** Issuers are the same whatever their letter case or trailing slash. */
  public boolean isAbout(FederatedCredential other) {
    return subject.equals(other.subject)
        && issuer.replaceFirst("/$", "").equalsIgnoreCase(other.issuer.replaceFirst("/$", ""));
  }

  public boolean trustsAs(FederatedCredential other) {
    return isAbout(other) && audiences.equals(other.audiences);
  }
}
