package io.coraloperator.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource({
    "CASE_SENSITIVE, team-*, team-a, true",
    "CASE_SENSITIVE, team-*, Team-a, false",
    "CASE_SENSITIVE, team, team-a, false",
    "IGNORING_CASE, microsoft.*/read, Microsoft.Compute/disks/read, true",
    "IGNORING_CASE, a.c, abc, false",
    "IGNORING_CASE, a?c, abc, false",
    "IGNORING_CASE, a?c, a?c, true",
    "IAM_ACTION, EC2:?escribe*, ec2:DescribeTags, true",
    "IAM_ACTION, ec2:describetags, ec2:DescribeTags, true",
    "IAM_ACTION, ec2:Describe?, ec2:DescribeTags, false"
  })
  void eachDialectHasItsOwnWildcardsAndCase(
      Glob dialect, String pattern, String text, boolean matches) {
    assertThat(dialect.matches(pattern, text)).isEqualTo(matches);
  }
}
