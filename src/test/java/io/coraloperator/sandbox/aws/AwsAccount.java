package io.coraloperator.sandbox.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.iam.IamClient;

/**
 * One AWS account. Its SDK clients are the way to read and edit it out of band: their calls are
 * never recorded, delayed, faulted or denied.
 */
public final class AwsAccount {
  private final AwsCloud cloud;
  private final String id;
  private final String region;
  private final Iam iamService;
  private final Caller user;
  private final Caller outOfBand;
  private volatile String registryPassword = UUID.randomUUID().toString();
  private final Lags lags = new Lags();
  private final Subnets subnets = new Subnets();
  private final Map<String, Function<Caller, AwsError>> refusals = new ConcurrentHashMap<>();
  private final Map<List<String>, EksCluster> clusters = new ConcurrentHashMap<>();
  private final Map<String, IamClient> iamClients = new ConcurrentHashMap<>();
  private final Map<String, EksClient> eksClients = new ConcurrentHashMap<>();
  private final Map<String, AutoScalingClient> scalingClients = new ConcurrentHashMap<>();

  AwsAccount(AwsCloud cloud, Moto moto, String id, String region) {
    this.cloud = cloud;
    this.id = id;
    this.region = region;
    iamService = new Iam(this, moto);
    user = addUser("operator");
    outOfBand = addUser("console");
  }

  public String id() {
    return id;
  }

  /** Where clusters go unless another region is named. It also decides the partition. */
  public String region() {
    return region;
  }

  public String partition() {
    return Region.of(region).metadata().partition().id();
  }

  public String iamArn(String resource) {
    return "arn:%s:iam::%s:%s".formatted(partition(), id, resource);
  }

  /** A user who may do everything but what {@link #deny} names. */
  public Caller user() {
    return user;
  }

  /** The keys of a Secret that holds the credentials of {@link #user}. */
  public Map<String, String> secretData() {
    return Map.of(
        "AWS_ACCESS_KEY_ID", user.accessKeyId(), "AWS_SECRET_ACCESS_KEY", user.secretAccessKey());
  }

  public Caller addUser(String name) {
    String arn = iamArn("user/" + name);
    String key = "SANDBOX" + UUID.randomUUID().toString().replace("-", "");
    return cloud.register(new Caller(this, key, UUID.randomUUID().toString(), "", arn, arn));
  }

  /** A session of the role. One with tags passes them on to any role that it assumes. */
  Caller newSession(String role, boolean tagged) {
    var session =
        new Caller(
            this,
            "SANDBOX" + UUID.randomUUID().toString().replace("-", ""),
            UUID.randomUUID().toString(),
            (tagged ? Caller.TAGGED : "") + UUID.randomUUID(),
            iamArn("role/" + role),
            "arn:%s:sts::%s:assumed-role/%s/pod".formatted(partition(), id, role));
    return cloud.register(session);
  }

  /** A service account's token, which the role of this name trusts. */
  public String webIdentityToken(String role) {
    return cloud.webIdentities.issue(iamArn("role/" + role));
  }

  /** The password that ECR hands out now, for the user AWS. */
  public String registryPassword() {
    return registryPassword;
  }

  public void expireRegistryPassword() {
    registryPassword = UUID.randomUUID().toString();
  }

  Response registryToken() {
    var body = Json.object();
    body.putArray("authorizationData")
        .addObject()
        .put("authorizationToken", ("AWS:" + registryPassword).getBytes(UTF_8));
    return Response.json(200, body);
  }

  public Subnets subnets() {
    return subnets;
  }

  /** The caller closes it. */
  public CloudWatchLogsClient logs() {
    return client(CloudWatchLogsClient.builder(), region);
  }

  /**
   * Creates a role that an AWS service, such as eks-fargate-pods, may take, and gives its ARN once
   * that service can see it.
   */
  public String addServiceRole(String name, String service) {
    String trust =
        """
      {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["sts:AssumeRole", "sts:TagSession"], "Principal": {"Service": "%s.amazonaws.com"}}]}"""
            .formatted(service);
    String arn =
        iam().createRole(r -> r.roleName(name).assumeRolePolicyDocument(trust)).role().arn();
    SandboxClock.advanceTo(SandboxClock.now().plus(lags.freshRole));
    return arn;
  }

  public Lags lags() {
    return lags;
  }

  /** Refuses an action, such as {@code iam:CreateRole}, to all of this account's principals. */
  public void deny(String action) {
    refusals.put(action, caller -> AwsError.denied(caller, action));
  }

  /** Fails an action until it is allowed again, each time under a new request id. */
  public void fail(String action, AwsError error) {
    refusals.put(action, caller -> error);
  }

  public void allow(String action) {
    refusals.remove(action);
  }

  public EksCluster addCluster(String name, ClusterHost host) {
    return addCluster(region, name, host);
  }

  public EksCluster addCluster(String clusterRegion, String name, ClusterHost host) {
    var cluster = new EksCluster(cloud, this, clusterRegion, name, host);
    clusters.put(List.of(clusterRegion, name), cluster);
    return cluster;
  }

  public IamClient iam() {
    return iamClients.computeIfAbsent(region, where -> client(IamClient.builder(), where));
  }

  public EksClient eks(String in) {
    return eksClients.computeIfAbsent(in, where -> client(EksClient.builder(), where));
  }

  public AutoScalingClient autoScaling(String in) {
    return scalingClients.computeIfAbsent(in, where -> client(AutoScalingClient.builder(), where));
  }

  Iam iamService() {
    return iamService;
  }

  void authorize(Caller caller, String action) {
    var refusal = refusals.get(action);
    if (refusal != null) {
      throw refusal.apply(caller);
    }
  }

  boolean isOutOfBand(Caller caller) {
    return caller.equals(outOfBand);
  }

  Optional<EksCluster> cluster(String in, String name) {
    return Optional.ofNullable(clusters.get(List.of(in, name)));
  }

  List<String> clusterNames(String in) {
    return clusters.values().stream()
        .filter(it -> it.region().equals(in))
        .map(EksCluster::name)
        .sorted()
        .toList();
  }

  /** The account has enabled its own region, those of its clusters, and one more. */
  Response describeRegions() {
    return Response.xml(
        200,
        Stream.concat(
                Stream.of(region, "ap-south-1"), clusters.values().stream().map(EksCluster::region))
            .distinct()
            .map(name -> "<item>" + Xml.element("regionName", name) + "</item>")
            .collect(
                joining(
                    "",
                    "<DescribeRegionsResponse><regionInfo>",
                    "</regionInfo></DescribeRegionsResponse>")));
  }

  void forget(EksCluster cluster) {
    clusters.values().remove(cluster);
  }

  private <B extends AwsClientBuilder<B, C>, C> C client(B builder, String where) {
    return builder
        .region(Region.of(where))
        .endpointOverride(cloud.plainEndpoint())
        .credentialsProvider(
            StaticCredentialsProvider.create(
                AwsBasicCredentials.create(outOfBand.accessKeyId(), outOfBand.secretAccessKey())))
        .build();
  }
}
