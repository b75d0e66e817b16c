package io.coraloperator.cloud.aws;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Ec2QueryTest {
  @ParameterizedTest
  @CsvSource({
    "eu-west-1, ec2.eu-west-1.amazonaws.com",
    "us-east-1, ec2.us-east-1.amazonaws.com",
    "cn-north-1, ec2.cn-north-1.amazonaws.com.cn",
    "us-gov-west-1, ec2.us-gov-west-1.amazonaws.com",
    "us-iso-east-1, ec2.us-iso-east-1.c2s.ic.gov"
  })
  void eachPartitionHasItsOwnHost(String region, String host) {
    assertThat(Ec2Query.endpoint(region)).hasScheme("https").hasHost(host);
  }
}
