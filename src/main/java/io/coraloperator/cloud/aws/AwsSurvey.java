package io.coraloperator.cloud.aws;

import io.coraloperator.api.account.AwsAccess;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.cloud.survey.FoundCluster;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.cloud.survey.Survey;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.eks.EksClient;

/** The EKS clusters of the AWS account that the SDK's default chain, or a profile, signs in to. */
final class AwsSurvey implements Survey {
  private final Search search;
  private final Function<String, Session> sessions;
  private final String home;
  private final Session.Caller caller;

  AwsSurvey(Aws aws, Search search) {
    this.search = search;
    // The profile also gives the region and the endpoints.
    search
        .profile()
        .ifPresent(
            profile ->
                System.setProperty(ProfileFileSystemSetting.AWS_PROFILE.property(), profile));
    var login =
        new Login(
            "(your sign-in)",
            new AwsAccess(null, null, null, null, search.endpoint().orElse(null), null),
            credentials(search));
    Map<String, Session> opened = new ConcurrentHashMap<>();
    sessions = region -> opened.computeIfAbsent(region, _ -> new Session(aws, login, region));
    home =
        search.regions().stream()
            .findFirst()
            .or(AwsSurvey::configuredRegion)
            .or(() -> Optional.of(Region.US_EAST_1.id()).filter(_ -> search.allRegions()))
            .orElseThrow(
                () ->
                    new Problem(
                        Reason.INVALID_ACCOUNT,
                        "No AWS region is set. Give --region or --all-regions, or set AWS_REGION."));
    caller = sessions.apply(home).caller();
  }

  @Override
  public String accountName() {
    return "aws-" + caller.account();
  }

  @Override
  public Access access() {
    return new Access(
        new AwsAccess(
            search.credentials().orElse(null),
            null,
            null,
            null,
            search.endpoint().or(() -> Search.variable("AWS_ENDPOINT_URL")).orElse(null),
            null),
        null,
        null);
  }

  @Override
  public List<Area> areas() {
    List<String> regions =
        search.allRegions()
            ? sessions.apply(home).ec2.call("DescribeRegions", Ec2Client::describeRegions)
            : search.regions().isEmpty() ? List.of(home) : search.regions();
    return regions.stream()
        .distinct()
        .sorted()
        .map(region -> new Area(region, () -> clustersIn(region)))
        .toList();
  }

  @Override
  public FoundCluster open(ClusterId cluster, CoralAccount account, Redactor redactor) {
    var id = (ClusterId.Eks) cluster;
    return new EksSurvey(new EksCluster(id, account, sessions.apply(id.region()), redactor));
  }

  private List<Listed> clustersIn(String region) {
    Service<EksClient> eks = sessions.apply(region).eks;
    String partition = caller.arn().split(":", -1)[1];
    return eks
        .call("ListClusters", client -> client.listClustersPaginator().clusters().stream().toList())
        .stream()
        .map(
            name ->
                new Listed(
                    new ClusterId.Eks(partition, region, caller.account(), name),
                    name,
                    () ->
                        eks.call(
                            "DescribeCluster",
                            client ->
                                client
                                    .describeCluster(request -> request.name(name))
                                    .cluster()
                                    .tags())))
        .toList();
  }

  /** As with the AWS CLI, a profile that is named wins over keys in the environment. */
  private static AwsCredentials credentials(Search search) {
    try {
      return search
          .profile()
          .<AwsCredentialsProvider>map(ProfileCredentialsProvider::create)
          .orElseGet(() -> DefaultCredentialsProvider.builder().build())
          .resolveCredentials();
    } catch (SdkException | IllegalStateException | UncheckedIOException none) {
      throw new Problem(
          Reason.CREDENTIALS_REJECTED,
          "There are no AWS credentials%s. Sign in so that aws sts get-caller-identity works."
              .formatted(search.profile().map(" in the profile "::concat).orElse("")));
    }
  }

  /** The SDK's own chain would go on to ask an instance's metadata service. */
  private static Optional<String> configuredRegion() {
    return Search.variable("AWS_REGION", "AWS_DEFAULT_REGION")
        .or(
            () ->
                ProfileFile.defaultProfileFile()
                    .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
                    .flatMap(profile -> profile.property("region")));
  }
}
