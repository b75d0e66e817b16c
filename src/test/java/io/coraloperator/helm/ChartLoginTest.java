package io.coraloperator.helm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Docker Hub has three names, and its login is kept under a fourth. */
class ChartLoginTest {
  @ParameterizedTest
  @CsvSource({
    "oci://registry-1.docker.io/team, https://index.docker.io/v1/",
    "oci://docker.io/team, https://index.docker.io/v1/",
    "oci://index.docker.io/team, https://index.docker.io/v1/",
    "oci://hub.docker.io.example.com:5000/team, hub.docker.io.example.com:5000"
  })
  void helmFindsTheLoginUnderThisKey(String repository, String key) {
    assertThat(
            new Chart(
                    repository,
                    "app",
                    "1.0.0",
                    Optional.empty(),
                    "fleet",
                    Optional.empty(),
                    Optional::empty)
                .loginKey())
        .isEqualTo(key);
  }
}
