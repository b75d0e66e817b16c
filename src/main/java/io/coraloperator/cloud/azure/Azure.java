package io.coraloperator.cloud.azure;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpClient;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.SecretRef;
import io.coraloperator.api.account.AzureAccess;
import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.Pace;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.azure.addon.AksChartAccess;
import io.coraloperator.cloud.azure.agent.AksIdentity;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.helm.Chart;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.support.Egress;
import io.coraloperator.support.Text;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The way into Azure. It keeps one set of clients for each CoralAccount, until its settings or its
 * secret change.
 */
@Singleton
public final class Azure implements Cloud {
  private static final String SECRET_KEY = "AZURE_CLIENT_SECRET";

  // AKS allows a subscription 60 reads of pools at once, and then one a second. Drift checks take
  // only part of that, which leaves room for edits, the clusters' own calls and Coral's agent.
  private static final int POOL_BURST = 10;
  private static final Duration POOL_GAP = Duration.ofMillis(1250);

  private final Map<String, Pace> subscriptions = new ConcurrentHashMap<>();
  private final CloudTraffic traffic;
  private final Egress egress;
  private final Lazy<HttpClient> http;
  private final Cache<Key, AzureAccount> accounts =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofHours(2)).build();

  private record Key(String account, AzureAccess access, @Nullable String secretFingerprint) {}

  public Azure(Egress egress, CloudTraffic traffic) {
    this.egress = egress;
    this.traffic = traffic;
    http = new Lazy<>(() -> Transport.create(egress));
  }

  @Override
  public String service() {
    return "AKS";
  }

  @Override
  public CloudSection section() {
    return CloudSection.AZURE;
  }

  @Override
  public CloudCluster open(
      CoralAccount account, ClusterId cluster, ClusterStatus last, RunContext context) {
    var id = (ClusterId.Aks) cluster;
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
  @Override
  public SignInRecord verify(
      CoralAccount account, Optional<ClusterId> cluster, RunContext context) {
    SignIn signIn = signIn(account, context);
    var _ = signIn.token(signIn.resourceManager).blockOptional();
    return SignInRecord.verified(signIn.clientId, context.now());
  }

  @Override
  public Optional<Chart.Login> registryLogin(
      CoralAccount account, String host, RunContext context) {
    return Optional.of(Acr.login(signIn(account, context), host, egress));
  }

  private SignIn signIn(CoralAccount account, RunContext context) {
    AzureAccess access = requireNonNull(account.getSpec().azure());
    return new SignIn(account.getMetadata().getName(), access, secret(access, context), http.get());
  }

  @Override
  public Survey survey(Search search) {
    return new AzureSurvey(search, http.get(), traffic);
  }

  @Override
  public Optional<AgentIdentity.Provider> agentIdentities() {
    return Optional.of(
        new AgentIdentity.Provider(
            AksIdentity.CLIENT_ANNOTATION,
            (situation, id) -> new AksIdentity(situation, (ClusterId.Aks) id)));
  }

  @Override
  public Optional<ServiceAccess> chartAccess(InstalledChart chart) {
    return Optional.of(new AksChartAccess(chart));
  }

  @Override
  public Duration postponement(CoralNodePool pool) {
    return Optional.ofNullable(pool.lastStatus().live())
        .flatMap(live -> Scopes.subscriptionOf(live.id()))
        .map(
            subscription ->
                subscriptions.computeIfAbsent(subscription, _ -> new Pace(POOL_BURST, POOL_GAP)))
        .map(pace -> pace.untilTurnOf(pool.qualifiedName(), traffic.clock().instant()))
        .orElse(Duration.ZERO);
  }

  private static @Nullable String secret(AzureAccess access, RunContext context) {
    SecretRef ref = access.credentialsSecretRef();
    return ref == null ? null : context.secret(ref.namespace(), ref.name()).require(SECRET_KEY);
  }
}
