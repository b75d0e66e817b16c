package io.coraloperator.scenario.rights;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** The IAM policies against every SDK call in the compiled operator, rare ones included. */
class AwsPoliciesTest {
  /** Signing in needs no right in these policies. */
  private static final Map<String, String> SERVICES =
      Map.of(
          "IamClient",
          "iam",
          "EksClient",
          "eks",
          "AutoScalingClient",
          "autoscaling",
          "CloudWatchLogsClient",
          "logs",
          "Ec2Client",
          "ec2",
          "EcrClient",
          "ecr");

  private static final Set<String> CALLED =
      new ClassFileImporter()
              .withImportOption(new ImportOption.DoNotIncludeTests())
              .importPackages("io.coraloperator.cloud.aws")
              .stream()

              // These run under a person's own sign-in, in kubectl coral discover.
              .filter(type -> !type.getSimpleName().endsWith("Survey"))
              .flatMap(type -> type.getAccessesFromSelf().stream())
              .filter(access -> SERVICES.containsKey(access.getTargetOwner().getSimpleName()))
              .filter(access -> !Set.of("builder", "close").contains(access.getName()))
              .map(AwsPoliciesTest::action)
              .collect(Collectors.toSet());

  @Test
  void everyCallIsAllowed() throws IOException {
    assertThat(CALLED).isNotEmpty().isSubsetOf(allowed(_ -> true));
  }

  /** The statements named Implied hold what AWS checks in the course of another call. */
  @Test
  void nothingElseIsAllowed() throws IOException {
    assertThat(allowed(sid -> !sid.startsWith("Implied"))).isSubsetOf(CALLED);
  }

  @Test
  void thePolicyForPlansHasEveryReadAndNothingElse() {
    var reads =
        CALLED.stream()
            .filter(action -> action.matches("(?!ecr)\\w+:(Get|List|Describe).*"))
            .toList();

    assertThat(
            Rights.read(Path.of("deploy/rights/aws/plan.json"))
                .at("/Statement/0/Action")
                .valueStream()
                .map(JsonNode::asText))
        .containsExactlyInAnyOrderElementsOf(reads);
  }

  @Test
  void everyResourceIsOfAnyPartition() throws IOException {
    try (var files = Files.list(Path.of("deploy/rights/aws"))) {
      assertThat(
              files
                  .flatMap(file -> Rights.read(file).findValues("Resource").stream())
                  .flatMap(JsonNode::valueStream)
                  .map(JsonNode::asText))
          .isNotEmpty()
          .allMatch(arn -> arn.equals("*") || arn.startsWith("arn:*:"));
    }
  }

  private static List<String> allowed(Predicate<String> sid) throws IOException {
    try (var files = Files.list(Path.of("deploy/rights/aws"))) {
      return files
          .flatMap(file -> Rights.read(file).path("Statement").valueStream())
          .filter(statement -> sid.test(statement.path("Sid").asText()))
          .flatMap(statement -> statement.path("Action").valueStream())
          .map(JsonNode::asText)
          .toList();
    }
  }

  private static String action(JavaAccess<?> call) {
    return SERVICES.get(call.getTargetOwner().getSimpleName())
        + ":"
        + StringUtils.capitalize(call.getName().replace("Paginator", ""));
  }
}
