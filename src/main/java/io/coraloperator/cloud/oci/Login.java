package io.coraloperator.cloud.oci;

import com.oracle.bmc.auth.BasicAuthenticationDetailsProvider;
import com.oracle.bmc.auth.InstancePrincipalsAuthenticationDetailsProvider;
import com.oracle.bmc.circuitbreaker.NoCircuitBreakerConfiguration;
import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.http.signing.DefaultRequestSigner;
import com.oracle.bmc.http.signing.RequestSigner;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Optional;

/**
 * Whom an account signs as. {@code principal} reads well in "... is denied", and {@code id} is for
 * status.
 */
record Login(
    BasicAuthenticationDetailsProvider provider,
    RequestSigner signer,
    String tenancy,
    String principal,
    String id,
    Optional<Region> region) {
  private static final int METADATA_TIMEOUT_MILLIS = 2000;

  static Login withKey(String account, ApiKey key) {
    return of(
        key.provider(),
        key.tenancy(),
        "User %s of CoralAccount %s".formatted(key.user(), account),
        key.user(),
        Optional.ofNullable(key.region()).flatMap(name -> Region.named(name, key.tenancy())));
  }

  static Login asInstance(String account, ClientConfigurator tls) {
    var builder = InstancePrincipalsAuthenticationDetailsProvider.builder();
    builder
        .detectEndpointRetries(0)
        .timeoutForEachRetry(METADATA_TIMEOUT_MILLIS)
        .circuitBreakerConfigurator(new NoCircuitBreakerConfiguration())
        .additionalFederationClientConfigurator(tls);
    try {
      var provider = Calls.withDeadline(builder::build);
      return of(
          provider,
          builder.getTenancyId(),
          "The instance principal of CoralAccount " + account,
          "instance principal in " + builder.getTenancyId(),
          Optional.of(
              new Region(provider.getRegion().getRegionId(), provider.getRegion().getRealm())));
    } catch (RuntimeException noMetadataService) {
      throw new Problem(
          Reason.CREDENTIALS_REJECTED,
          "CoralAccount %s has no spec.oci.credentialsSecretRef, and the operator's node gave no instance principal. Run the operator on OCI, or name a Secret with an API key."
              .formatted(account));
    }
  }

  private static Login of(
      BasicAuthenticationDetailsProvider provider,
      String tenancy,
      String principal,
      String id,
      Optional<Region> region) {
    return new Login(
        provider,
        DefaultRequestSigner.createRequestSigner(provider),
        tenancy,
        principal,
        id,
        region);
  }
}
