package io.coraloperator.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.azure.Tenant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the sample CoralAddons take for granted: charts, managed identities, Fargate execution roles
 * and subnets.
 */
public final class AddonProps {
  private static final List<String> WITH_A_CHART =
      List.of(
          "fluentBit",
          "loadBalancerController",
          "externalDns",
          "clusterAutoscaler",
          "cloudWatchAgent",
          "helm");

  private AddonProps() {}

  public static void pointAtStandIn(JsonNode addon, Sandbox sandbox) {
    if (addon.get("spec") instanceof ObjectNode spec && WITH_A_CHART.stream().anyMatch(spec::has)) {
      spec.withObjectProperty("chart").put("repository", sandbox.registry().services().httpsUrl());
    }
  }

  public static void provide(List<JsonNode> addons, Tenant tenant) {
    addons.stream()
        .map(addon -> addon.at("/spec/role/managedIdentity"))
        .filter(JsonNode::isTextual)
        .forEach(id -> tenant.put(id.asText(), Map.of("location", "westeurope")));
  }

  /** The subnets lie in the zones a, b, c and so on of the account's region. */
  public static void provide(List<JsonNode> addons, AwsAccount account) {
    addons.stream()
        .flatMap(
            addon ->
                Stream.concat(
                    Stream.of(addon.at("/spec/fargate/executionRoleArn")),
                    addon.at("/spec/fargateLogging/executionRoleArns").valueStream()))
        .map(JsonNode::asText)
        .filter(arn -> arn.startsWith(account.iamArn("role/")))
        .distinct()
        .forEach(
            arn ->
                account.addServiceRole(
                    arn.substring(arn.lastIndexOf('/') + 1), "eks-fargate-pods"));
    for (JsonNode addon : addons) {
      char zone = 'a';
      for (JsonNode subnet : addon.at("/spec/fargate/subnetIds")) {
        account.subnets().add(subnet.asText(), account.region() + zone++);
      }
    }
  }
}
