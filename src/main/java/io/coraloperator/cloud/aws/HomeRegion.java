package io.coraloperator.cloud.aws;

import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.account.AwsAccess;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.regions.Region;

/** Where to verify an account that has no cluster. Credentials work in one partition only. */
final class HomeRegion {
  private HomeRegion() {}

  static String of(AccountSpec account, AwsAccess access) {
    return Optional.ofNullable(System.getenv("AWS_REGION"))
        .filter(_ -> access.credentialsSecretRef() == null)
        .or(() -> arns(account, access).flatMap(HomeRegion::inOtherPartition).findFirst())
        .orElse(Region.US_EAST_1.id());
  }

  private static Stream<String> arns(AccountSpec account, AwsAccess access) {
    return Stream.of(
            Stream.ofNullable(access.roleArn()),
            Stream.ofNullable(access.permissionsBoundary()),
            account.allowedClusters().stream(),
            account.allowedRoles().stream())
        .flatMap(arns -> arns);
  }

  private static Stream<String> inOtherPartition(String arn) {
    return Region.regions().stream()
        .filter(region -> !arn.startsWith("arn:aws:") && region.metadata() != null)
        .filter(region -> !region.isGlobalRegion())
        .filter(region -> arn.startsWith("arn:" + region.metadata().partition().id() + ":"))
        .map(Region::id)
        .sorted();
  }
}
