package io.coraloperator.cloud.aws;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.SecretRef;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.account.AwsAccess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HomeRegionTest {
  @ParameterizedTest
  @CsvSource({
    "*, us-east-1",
    "arn:aws:eks:*, us-east-1",
    "arn:aws-us-gov:eks:*, us-gov-east-1",
    "arn:aws-cn:*, cn-north-1"
  })
  void anAccountIsVerifiedInThePartitionThatItNames(String allowed, String region) {
    var access = new AwsAccess(new SecretRef("ops", "keys"), null, null, null, null, null);
    var spec =
        new AccountSpec(
            List.of(),
            List.of(allowed),
            List.of(),
            null,
            null,
            Map.of(),
            null,
            null,
            access,
            null,
            null);

    assertThat(HomeRegion.of(spec, access)).isEqualTo(region);
  }
}
