package io.coraloperator.cloud.oci;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.oracle.bmc.ClientConfiguration;
import com.oracle.bmc.Service;
import com.oracle.bmc.circuitbreaker.NoCircuitBreakerConfiguration;
import com.oracle.bmc.containerengine.ContainerEngineClient;
import com.oracle.bmc.core.ComputeManagementClient;
import com.oracle.bmc.http.ClientConfigurator;
import com.oracle.bmc.identity.IdentityClient;
import com.oracle.bmc.identity.model.RegionSubscription;
import com.oracle.bmc.identity.requests.ListRegionSubscriptionsRequest;
import com.oracle.bmc.retrier.RetryConfiguration;
import io.coraloperator.api.account.SignInRecord;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.CloudTraffic;
import io.coraloperator.kube.ClusterAccess;
import io.coraloperator.support.Egress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The clients of one CoralAccount, each made on first use. None retries, polls or breaks a circuit.
 */
public final class OciAccount {
  private static final ClientConfiguration LIMITS =
      ClientConfiguration.builder()
          .connectionTimeoutMillis(5_000)
          .readTimeoutMillis((int) Calls.DEADLINE.toMillis())
          .retryConfiguration(RetryConfiguration.NO_RETRY_CONFIGURATION)
          .circuitBreakerConfiguration(new NoCircuitBreakerConfiguration())
          .build();

  private static final Operation LIST_REGIONS =
      new Operation("ListRegionSubscriptions", "the tenancy", "inspect tenancies");

  final String name;
  final Login login;
  final Network network;

  /** How to reach each cluster's API server, by the cluster's id and revision. */
  final Cache<String, ClusterAccess> endpoints =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofHours(1)).build();

  /** The retry token of each pool that has been asked for and not yet seen. */
  public final Cache<String, String> createTokens =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(10)).build();

  /** The OCIDs of what is looked up by name, which saves a list and outruns one that lags. */
  public final Cache<String, String> ocids =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).build();

  private final @Nullable String endpoint;

  private final CloudTraffic traffic;
  private final Map<Region, Calls<ContainerEngineClient>> containerEngines =
      new ConcurrentHashMap<>();
  private final Map<Region, Calls<IdentityClient>> identities = new ConcurrentHashMap<>();
  private final Map<Region, Calls<ComputeManagementClient>> computes = new ConcurrentHashMap<>();
  private volatile @Nullable Region home;

  public OciAccount(
      String name,
      @Nullable String endpoint,
      @Nullable ApiKey key,
      Egress egress,
      CloudTraffic traffic) {
    this(
        name,
        endpoint,
        egress,
        traffic,
        network ->
            key == null
                ? Login.asInstance(
                    name,
                    network,
                    Optional.ofNullable(System.getenv("OCI_METADATA_BASE_URL")),
                    endpoint)
                : Login.withKey(name, key));
  }

  OciAccount(
      String name,
      @Nullable String endpoint,
      Egress egress,
      CloudTraffic traffic,
      Function<Network, Login> signIn) {
    this.name = name;
    this.endpoint = endpoint;
    this.traffic = traffic;
    network = new Network(egress);
    login = signIn.apply(network);
  }

  Calls<ContainerEngineClient> containerEngine(Region region) {
    return containerEngines.computeIfAbsent(
        region,
        _ ->
            calls(
                "containerengine",
                region,
                ContainerEngineClient.SERVICE,
                (url, http) ->
                    ContainerEngineClient.builder()
                        .configuration(LIMITS)
                        .clientConfigurator(http)
                        .endpoint(url)
                        .isStreamWarningEnabled(false)
                        .build(login.provider())));
  }

  Calls<ComputeManagementClient> compute(Region region) {
    return computes.computeIfAbsent(
        region,
        _ ->
            calls(
                "compute",
                region,
                ComputeManagementClient.SERVICE,
                (url, http) ->
                    ComputeManagementClient.builder()
                        .configuration(LIMITS)
                        .clientConfigurator(http)
                        .endpoint(url)
                        .build(login.provider())));
  }

  /** IAM takes writes in the tenancy's home region alone, which any other region can name. */
  Calls<IdentityClient> identity(Region asked) {
    Region known = home;
    if (known == null) {
      known =
          subscriptions(asked).stream()
              .filter(RegionSubscription::getIsHomeRegion)
              .map(subscription -> new Region(subscription.getRegionName(), asked.realm()))
              .findFirst()
              .orElseThrow();
      home = known;
    }
    return identityIn(known);
  }

  List<RegionSubscription> subscriptions(Region asked) {
    var request = ListRegionSubscriptionsRequest.builder().tenancyId(login.tenancy()).build();
    return identityIn(asked)
        .call(LIST_REGIONS, iam -> iam.listRegionSubscriptions(request))
        .getItems();
  }

  /** With no region there is nowhere to ask, and the record has no time. */
  SignInRecord verify(Optional<ClusterId.Oke> cluster) {
    Optional<Region> region = cluster.map(Region::of).or(login::region);
    if (region.isEmpty()) {
      return new SignInRecord(login.id(), null);
    }
    var request = ListRegionSubscriptionsRequest.builder().tenancyId(login.tenancy()).build();
    // OCI answers a bad signature with 401. The 404 for a missing right shows a good one.
    var _ =
        identityIn(region.get()).find(LIST_REGIONS, iam -> iam.listRegionSubscriptions(request));
    return SignInRecord.verified(login.id(), traffic.clock().instant());
  }

  void close() {
    computes.values().forEach(calls -> calls.client.close());
    containerEngines.values().forEach(calls -> calls.client.close());
    identities.values().forEach(calls -> calls.client.close());
  }

  Calls<IdentityClient> identityIn(Region region) {
    return identities.computeIfAbsent(
        region,
        _ ->
            calls(
                "identity",
                region,
                IdentityClient.SERVICE,
                (url, http) ->
                    IdentityClient.builder()
                        .configuration(LIMITS)
                        .clientConfigurator(http)
                        .endpoint(url)
                        .build(login.provider())));
  }

  private <C> Calls<C> calls(
      String service,
      Region region,
      Service sdkService,
      BiFunction<String, ClientConfigurator, C> client) {
    String url = endpoint == null ? region.endpoint(sdkService) : endpoint.replaceAll("/$", "");
    return new Calls<>(http -> client.apply(url, http), this, service, url, traffic);
  }
}
