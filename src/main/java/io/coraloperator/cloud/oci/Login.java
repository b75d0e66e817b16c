package io.coraloperator.cloud.oci;

import com.oracle.bmc.auth.BasicAuthenticationDetailsProvider;
import com.oracle.bmc.circuitbreaker.NoCircuitBreakerConfiguration;
import com.oracle.bmc.http.signing.DefaultRequestSigner;
import com.oracle.bmc.http.signing.RequestSigner;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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

  /**
   * {@code metadata} takes the place of the node's metadata service, and {@code endpoint} that of
   * OCI's own.
   */
  static Login asInstance(
      String account, Network network, Optional<String> metadata, @Nullable String endpoint) {
    var builder = new InstanceSignIn(network);
    metadata.ifPresent(builder::metadataBaseUrl);
    builder.federationEndpoint(endpoint == null ? null : endpoint.replaceAll("/$", ""));
    builder
        .detectEndpointRetries(0)
        .timeoutForEachRetry(METADATA_TIMEOUT_MILLIS)
        .circuitBreakerConfigurator(new NoCircuitBreakerConfiguration());
    try {
      var provider = Calls.withDeadline(builder::build);
      return of(
          provider,
          builder.getTenancyId(),
          "The instance principal of CoralAccount " + account,
          "instance principal in " + builder.getTenancyId(),
          Optional.ofNullable(provider.getRegion())
              .map(region -> new Region(region.getRegionId(), region.getRealm())));
    } catch (RuntimeException noMetadataService) {
      throw new Problem(
          Reason.CREDENTIALS_REJECTED,
          "CoralAccount %s has no spec.oci.credentialsSecretRef, and the operator's node gave no instance principal. Run the operator on OCI, or name a Secret with an API key."
              .formatted(account));
    }
  }

  static Login of(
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
