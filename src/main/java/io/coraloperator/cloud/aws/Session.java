package io.coraloperator.cloud.aws;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.coraloperator.api.Api;
import io.coraloperator.plan.Lazy;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.cloudwatchlogs.CloudWatchLogsClient;
import software.amazon.awssdk.services.ecr.EcrClient;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.iam.IamClient;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** One login's clients in one region, shared by all of its clusters there. */
public final class Session {
  /** Half of a session's hour, so a cluster token never outlives the session that signed it. */
  private static final Duration RENEW_AFTER = Duration.ofMinutes(30);

  /** Whom AWS takes the credentials for. */
  record Caller(String account, String arn) {}

  public final Service<IamClient> iam;
  final Service<EksClient> eks;
  public final Service<AutoScalingClient> autoScaling;
  public final Service<CloudWatchLogsClient> logs;
  public final Service<Ec2Client> ec2;
  final Service<EcrClient> ecr;

  private final Aws aws;
  private final Login login;
  private final String region;
  private final AwsCredentialsProvider credentials;
  private final Service<StsClient> sts;
  private final Instant opened;
  private final Map<String, Instant> unbound = new ConcurrentHashMap<>();
  private volatile @Nullable Caller caller;

  public Session(Aws aws, Login login, String region) {
    this.aws = aws;
    this.login = login;
    this.region = region;
    this.opened = aws.traffic().clock().instant();
    AwsCredentials keys = login.keys();
    AwsCredentialsProvider own =
        keys == null
            ? PodIdentity.credentials(
                login, service("sts", StsClient::builder, AnonymousCredentialsProvider.create()))
            : StaticCredentialsProvider.create(keys);
    String roleArn = login.access().roleArn();
    credentials = roleArn == null ? own : assumed(roleArn, service("sts", StsClient::builder, own));
    sts = service("sts", StsClient::builder, credentials);
    iam = service("iam", IamClient::builder, credentials);
    eks = service("eks", EksClient::builder, credentials);
    autoScaling = service("autoscaling", AutoScalingClient::builder, credentials);
    // Lambdas, so that these large clients are loaded only by an account that uses them.

    logs = service("logs", () -> CloudWatchLogsClient.builder(), credentials);
    ecr = service("ecr", () -> EcrClient.builder(), credentials);
    ec2 = guarded("ec2", credentials, () -> new Ec2Query(aws, region, endpoint(), credentials));
  }

  /** Asked once, since a login cannot become somebody else. */
  Caller caller() {
    Caller known = caller;
    return known == null ? askCaller() : known;
  }

  /** Asks even if the answer is known, which shows that the credentials still work. */
  Caller askCaller() {
    var answer = sts.call("GetCallerIdentity", StsClient::getCallerIdentity);
    var found = new Caller(answer.account(), answer.arn());
    caller = found;
    return found;
  }

  Instant now() {
    return aws.traffic().clock().instant();
  }

  AwsCredentials credentials() {
    return credentials.resolveCredentials();
  }

  public void noteUnbound(String workload) {
    unbound.put(workload, now());
  }

  /**
   * The latest time at which the operator can have deleted a workload's association. EKS keeps no
   * trace of that, so an earlier process is taken to have done it at its very end.
   */
  public Instant unboundAt(String workload) {
    return unbound.getOrDefault(workload, opened);
  }

  private AwsCredentialsProvider assumed(String roleArn, Service<StsClient> base) {
    return renewed(
        () ->
            base.call(
                    "AssumeRole",
                    client ->
                        client.assumeRole(
                            request ->
                                request
                                    .roleArn(roleArn)
                                    .roleSessionName(Api.OPERATOR)
                                    .externalId(login.access().externalId())))
                .credentials());
  }

  static AwsCredentialsProvider renewed(Supplier<Credentials> session) {
    LoadingCache<String, Credentials> latest =
        Caffeine.newBuilder().expireAfterWrite(RENEW_AFTER).build(_ -> session.get());
    return () -> {
      Credentials keys = latest.get("");
      return AwsSessionCredentials.create(
          keys.accessKeyId(), keys.secretAccessKey(), keys.sessionToken());
    };
  }

  private <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> Service<C> service(
      String name, Supplier<B> builder, AwsCredentialsProvider signer) {
    return guarded(
        name,
        signer,
        () -> {
          B client =
              builder
                  .get()
                  .region(Region.of(region))
                  .credentialsProvider(signer)
                  .httpClient(aws.http())
                  .overrideConfiguration(aws.limits());
          endpoint().ifPresent(client::endpointOverride);
          return client.build();
        });
  }

  private Optional<URI> endpoint() {
    return Optional.ofNullable(login.access().endpoint()).map(URI::create);
  }

  private <C> Service<C> guarded(String name, AwsCredentialsProvider signer, Supplier<C> client) {
    // IAM's limits hold for the whole account, and the others' for one region.
    String bucket =
        "AWS %s%s for %s".formatted(name, name.equals("iam") ? "" : " in " + region, login);
    var failures =
        new Failures(
            login,
            name,
            aws.throttle(bucket),
            aws.traffic(),
            () -> Optional.ofNullable(caller).map(Caller::arn));
    return new Service<>(signer, failures, new Lazy<>(client));
  }
}
