package io.coraloperator.azure;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpClient;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.AzureAccess;
import io.coraloperator.api.ClusterId;
import io.coraloperator.api.CoralAccount;
import io.coraloperator.api.SecretRef;
import io.coraloperator.api.SignInRecord;
import io.coraloperator.engine.Once;
import io.coraloperator.engine.Pass;
import io.coraloperator.engine.Problem;
import io.coraloperator.engine.Reason;
import io.coraloperator.engine.Telemetry;
import io.coraloperator.engine.Text;
import io.coraloperator.engine.Trust;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps one set of clients for each CoralAccount, until its settings or its secret change. */
@Singleton
public final class AzureAccounts {
  private static final String SECRET_KEY = "AZURE_CLIENT_SECRET";

  private final Telemetry telemetry;
  private final Once<HttpClient> http;
  private final Cache<Key, AzureAccount> accounts =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofHours(2)).build();

  private record Key(String account, AzureAccess access, @Nullable String secretFingerprint) {}

  AzureAccounts(Trust trust, Telemetry telemetry) {
    this.telemetry = telemetry;
    http = new Once<>(() -> Transport.create(trust.sslContext()));
  }

  public AksCluster open(CoralAccount account, ClusterId.Aks id, Pass pass) {
    String name = account.getMetadata().getName();
    AzureAccess access = account.getSpec().azure();
    if (access == null) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s has no spec.azure, so it cannot reach AKS. Add it, or name another account in spec.accountRef."
              .formatted(name));
    }
    String secret = secret(access, pass);
    AzureAccount clients =
        accounts.get(
            new Key(name, access, secret == null ? null : Text.fingerprint(secret, 64)),
            _ -> {
              var signIn = new SignIn(name, access, secret, http.get());
              return new AzureAccount(signIn, http.get(), new Arm(signIn, telemetry));
            });
    return new AksCluster(clients, account.getSpec(), id, pass.redactor());
  }

  /** Signs in afresh, since a token outlives the secret that it was got with. */
  public SignInRecord verify(CoralAccount account, Pass pass) {
    AzureAccess access = requireNonNull(account.getSpec().azure());
    var signIn =
        new SignIn(account.getMetadata().getName(), access, secret(access, pass), http.get());
    var _ = signIn.token(signIn.resourceManager).blockOptional();
    return SignInRecord.verified(signIn.clientId);
  }

  private static @Nullable String secret(AzureAccess access, Pass pass) {
    SecretRef ref = access.credentialsSecretRef();
    return ref == null ? null : pass.secret(ref.namespace(), ref.name()).require(SECRET_KEY);
  }
}
