package io.coraloperator.scenario.rights;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.azure.RoleActions;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.process.Child;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The files under deploy/rights, and the rights that recorded calls needed. */
public final class Rights {
  private static final List<String> OCI_VERBS = List.of("inspect", "read", "use", "manage");

  /** The least verb and the resource type of each OCI operation; a stronger verb also serves. */
  private static final Map<String, String> OCI_OPERATIONS =
      Map.of(
          "GetNodePool",
          "read cluster-node-pools",
          "(Get|List)Clusters?|CreateKubeconfig",
          "use clusters",
          "ListNodePools",
          "inspect cluster-node-pools",
          "(Create|Update|Delete)NodePool",
          "manage cluster-node-pools",
          "GetWorkRequest|ListWorkRequestErrors",
          "read cluster-work-requests",
          "\\w+InstancePools?",
          "manage instance-pools",
          "ListRegionSubscriptions",
          "inspect tenancies",
          "ListTag\\w+",
          "read tag-namespaces",
          "\\w+DynamicGroups?",
          "manage dynamic-groups",
          "\\w+Polic(y|ies)",
          "manage policies");

  private Rights() {}

  /** Asserts that the calls to a cloud since the mark need only the rights of these features. */
  public static void assertEnough(
      Traffic traffic, Traffic.Mark since, String cloud, String... features) {
    var granted =
        Stream.of(features).flatMap(feature -> granted(cloud, feature)).map(Rights::lower).toList();
    assertThat(
            traffic.since(since).stream()
                .flatMap(exchange -> needed(cloud, exchange))
                .map(Rights::lower)
                .distinct())
        .isNotEmpty()
        .isSubsetOf(granted);
  }

  static JsonNode read(Path file) {
    return Json.parse(Child.read(file));
  }

  private static Stream<String> granted(String cloud, String feature) {
    var file = read(Path.of("deploy/rights", cloud, feature + ".json"));
    return switch (cloud) {
      case "aws" ->
          file.findValues("Action").stream().flatMap(JsonNode::valueStream).map(JsonNode::asText);
      case "azure" -> file.path("Actions").valueStream().map(JsonNode::asText);
      default ->
          file.valueStream()
              .map(statement -> statement.asText().replaceFirst(".* to (.*) in .*", "$1"))
              .flatMap(Rights::withWeakerVerbs);
    };
  }

  private static Stream<String> withWeakerVerbs(String grant) {
    var words = grant.split(" ", 2);
    return OCI_VERBS.stream()
        .limit(OCI_VERBS.indexOf(words[0]) + 1L)
        .map(verb -> verb + " " + words[1]);
  }

  private static Stream<String> needed(String cloud, Traffic.Exchange exchange) {
    var call = exchange.call();
    return switch (cloud + " " + call.service()) {
      case "aws iam", "aws eks", "aws autoscaling", "aws logs", "aws ec2", "aws ecr" ->
          Stream.of(call.service() + ":" + call.operation());
      case "azure arm" -> Stream.of(RoleActions.neededBy(exchange.request()));
      case "oci oci" ->
          Stream.of(
              OCI_OPERATIONS.entrySet().stream()
                  .filter(entry -> call.operation().matches(entry.getKey()))
                  .map(Map.Entry::getValue)
                  .findFirst()
                  .orElse(call.operation()));
      default -> Stream.empty();
    };
  }

  private static String lower(String right) {
    return right.toLowerCase(Locale.ROOT);
  }
}
