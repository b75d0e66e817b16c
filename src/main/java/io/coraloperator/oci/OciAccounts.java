package io.coraloperator.oci;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.ClusterId;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.OciAccess;
import io.coraloperator.api.SecretRef;
import io.coraloperator.api.SignInRecord;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Problem;
import io.coraloperator.engine.Reason;
import io.coraloperator.engine.Telemetry;
import io.coraloperator.engine.Trust;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The way into OCI. It names no class of the SDK, so none is loaded until an account needs it. */
@Singleton
public final class OciAccounts {
  private final Trust trust;
  private final Telemetry telemetry;
  private final Cache<Key, OciAccount> accounts =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofHours(2))
          .<Key, OciAccount>evictionListener((_, account, _) -> requireNonNull(account).close())
          .build();

  private record Key(String account, @Nullable String endpoint, @Nullable ApiKey apiKey) {}

  OciAccounts(Trust trust, Telemetry telemetry) {
    this.trust = trust;
    this.telemetry = telemetry;
  }

  /** {@code seenIn} is the compartment in which an earlier pass found the cluster. */
  public OkeCluster open(
      CoralAccount account, ClusterId.Oke id, @Nullable String seenIn, Pass pass) {
    String name = account.getMetadata().getName();
    OciAccess access = account.getSpec().oci();
    if (access == null) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s has no spec.oci, so it cannot reach OKE. Add it, or name another account in spec.accountRef."
              .formatted(name));
    }
    return new OkeCluster(
        clients(name, access, pass), account.getSpec(), id, seenIn, pass.redactor());
  }

  /** Asks IAM in the region of one of the account's clusters, or else in that of its login. */
  public SignInRecord verify(CoralAccount account, Optional<ClusterId.Oke> cluster, Pass pass) {
    return clients(account.getMetadata().getName(), requireNonNull(account.getSpec().oci()), pass)
        .verify(cluster);
  }

  private OciAccount clients(String name, OciAccess access, Pass pass) {
    SecretRef ref = access.credentialsSecretRef();
    ApiKey apiKey =
        ref == null
            ? null
            : ApiKey.from(
                pass.secret(ref.namespace(), ref.name()), access.profile(), pass.redactor());
    return accounts.get(
        new Key(name, access.endpoint(), apiKey),
        _ -> new OciAccount(name, access.endpoint(), apiKey, trust.sslContext(), telemetry));
  }
}
