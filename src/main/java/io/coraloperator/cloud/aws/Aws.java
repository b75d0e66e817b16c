package io.coraloperator.cloud.aws;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.api.cluster.ClusterStatus;
import io.coraloperator.cloud.Cloud;
import io.coraloperator.cloud.CloudCluster;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.cloud.Throttle;
import io.coraloperator.cloud.addon.Addon;
import io.coraloperator.cloud.addon.AddonContext;
import io.coraloperator.cloud.addon.InstalledChart;
import io.coraloperator.cloud.addon.InstalledService;
import io.coraloperator.cloud.addon.ServiceAccess;
import io.coraloperator.cloud.agent.AgentIdentity;
import io.coraloperator.cloud.aws.addon.EksAddons;
import io.coraloperator.cloud.aws.addon.ManagedTwins;
import io.coraloperator.cloud.aws.agent.EksIdentity;
import io.coraloperator.cloud.aws.iam.EksInjection;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.helm.Chart;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.RunContext;
import io.coraloperator.support.Egress;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;

/** The way into AWS. It keeps what accounts and their clusters share between reconciles. */
@Singleton
public final class Aws implements Cloud {
  private static final Duration CONNECT_DEADLINE = Duration.ofSeconds(5);
  private static final Duration CALL_DEADLINE = Duration.ofSeconds(20);

  private record Place(Login login, String region) {}

  private final SdkHttpClient http;
  private final ClientOverrideConfiguration limits;
  private final CloudTraffic traffic;
  private final Map<String, Throttle> throttles = new ConcurrentHashMap<>();

  /** A session owns no thread or socket, so one that is no longer asked for is simply dropped. */
  private final LoadingCache<Place, Session> sessions =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofHours(2))
          .build(place -> new Session(this, place.login(), place.region()));

  public Aws(Egress egress, CloudTraffic traffic) {
    this.traffic = traffic;
    // The JDK keeps only five idle connections to a host, so a fleet would keep reconnecting.
    System.setProperty("http.maxConnections", "32");
    SdkHttpClient direct =
        UrlConnectionHttpClient.builder()
            .tlsTrustManagersProvider(egress.trust::trustManagers)
            .proxyConfiguration(proxy -> proxy.useEnvironmentVariablesValues(false))
            .connectionTimeout(CONNECT_DEADLINE)
            .socketTimeout(CALL_DEADLINE)
            .build();
    http = new ProxiedHttp(direct, egress, CALL_DEADLINE);
    var deadlines =
        new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("aws-deadlines").factory());
    deadlines.setRemoveOnCancelPolicy(true);
    limits =
        ClientOverrideConfiguration.builder()
            .retryStrategy(AwsRetryStrategy.doNotRetry())
            .apiCallTimeout(CALL_DEADLINE)
            .scheduledExecutorService(deadlines)
            .build();
  }

  @Override
  public String service() {
    return "EKS";
  }

  @Override
  public CloudSection section() {
    return CloudSection.AWS;
  }

  /** Refuses credentials of another AWS account, so nothing can be written with them. */
  @Override
  public CloudCluster open(
      CoralAccount account, ClusterId cluster, ClusterStatus last, RunContext context) {
    var id = (ClusterId.Eks) cluster;
    Login login = Login.of(account, context);
    Session session = sessions.get(new Place(login, id.region()));
    Session.Caller caller = session.caller();
    if (!caller.account().equals(id.account())) {
      throw new Problem(
          Reason.WRONG_ACCOUNT,
          "%s signs in as %s, but the cluster is in AWS account %s. Name a CoralAccount for that AWS account in spec.accountRef, or correct the credentials."
              .formatted(login, caller.arn(), id.account()));
    }
    return new EksCluster(id, account, session, context.redactor());
  }

  /** Asks STS who the account is, in the region of one of its clusters if it has any. */
  @Override
  public SignInRecord verify(
      CoralAccount account, Optional<ClusterId> cluster, RunContext context) {
    Login login = Login.of(account, context);
    String region =
        cluster
            .map(id -> ((ClusterId.Eks) id).region())
            .orElseGet(() -> HomeRegion.of(account.getSpec(), login.access()));
    return SignInRecord.verified(
        sessions.get(new Place(login, region)).askCaller().arn(), context.now());
  }

  @Override
  public Optional<Chart.Login> registryLogin(
      CoralAccount account, String host, RunContext context) {
    Login login = Login.of(account, context);
    String region =
        Ecr.regionOf(host).orElseGet(() -> HomeRegion.of(account.getSpec(), login.access()));
    return Optional.of(Ecr.login(sessions.get(new Place(login, region)), login));
  }

  @Override
  public Survey survey(Search search) {
    return new AwsSurvey(this, search);
  }

  @Override
  public Optional<AgentIdentity.Provider> agentIdentities() {
    return Optional.of(
        new AgentIdentity.Provider(
            EksInjection.ROLE_ANNOTATION,
            (situation, id) -> new EksIdentity(situation, (ClusterId.Eks) id)));
  }

  @Override
  public Optional<ServiceAccess> serviceAccess(InstalledService service) {
    return EksAddons.access(service);
  }

  @Override
  public Optional<ServiceAccess> chartAccess(InstalledChart chart) {
    return Optional.of(EksAddons.chartAccess(chart));
  }

  @Override
  public Optional<Addon> addon(AddonContext context) {
    return EksAddons.addon(context);
  }

  @Override
  public Optional<String> managedTwin(String addonName) {
    return ManagedTwins.of(addonName);
  }

  @Override
  public List<String> roleSettings() {
    return List.of(EksInjection.ROLE_ANNOTATION, EksInjection.ROLE_VARIABLE);
  }

  SdkHttpClient http() {
    return http;
  }

  ClientOverrideConfiguration limits() {
    return limits;
  }

  CloudTraffic traffic() {
    return traffic;
  }

  /** A wait outlasts a change of credentials, as AWS's limits do. */
  Throttle throttle(String bucket) {
    return throttles.computeIfAbsent(bucket, name -> new Throttle(name, traffic.clock()));
  }
}
