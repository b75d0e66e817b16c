package io.coraloperator.cloud.azure;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpClient;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.SecretRef;
import io.coraloperator.api.account.AzureAccess;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.support.Text;
import io.coraloperator.support.Trust;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps one set of clients for each CoralAccount, until its settings or its secret change. */
@Singleton
public final class AzureAccounts {
  private static final String SECRET_KEY = "AZURE_CLIENT_SECRET";

  private final CloudTraffic traffic;
  private final Lazy<HttpClient> http;
  private final Cache<Key, AzureAccount> accounts =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofHours(2)).build();

  private record Key(String account, AzureAccess access, @Nullable String secretFingerprint) {}

  AzureAccounts(Trust trust, CloudTraffic traffic) {
    this.traffic = traffic;
    http = new Lazy<>(() -> Transport.create(trust.sslContext()));
  }

  public AksCluster open(CoralAccount account, ClusterId.Aks id, RunContext context) {
    String name = account.getMetadata().getName();
    AzureAccess access = account.getSpec().azure();
    if (access == null) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "CoralAccount %s has no spec.azure, so it cannot reach AKS. Add it, or name another account in spec.accountRef."
              .formatted(name));
    }
    String secret = secret(access, context);
    AzureAccount clients =
        accounts.get(
            new Key(name, access, secret == null ? null : Text.fingerprint(secret, 64)),
            _ -> {
              var signIn = new SignIn(name, access, secret, http.get());
              return new AzureAccount(signIn, http.get(), new Arm(signIn, traffic));
            });
    return new AksCluster(clients, account.getSpec(), id, context.redactor());
  }

  /** Signs in afresh, since a token outlives the secret that it was got with. */
  public SignInRecord verify(CoralAccount account, RunContext context) {
    AzureAccess access = requireNonNull(account.getSpec().azure());
    var signIn =
        new SignIn(account.getMetadata().getName(), access, secret(access, context), http.get());
    var _ = signIn.token(signIn.resourceManager).blockOptional();
    return SignInRecord.verified(signIn.clientId, context.now());
  }

  private static @Nullable String secret(AzureAccess access, RunContext context) {
    SecretRef ref = access.credentialsSecretRef();
    return ref == null ? null : context.secret(ref.namespace(), ref.name()).require(SECRET_KEY);
  }
}
