package io.coraloperator.sandbox.aws;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The managed add-ons that EKS offers, and the schemas of their configuration. */
final class AddonCatalog {
  /** In no order, as EKS promises none. The first of each is the default. */
  private static final Map<String, List<String>> VERSIONS =
      Map.of(
          Addons.POD_IDENTITY_AGENT,
          List.of("v1.3.8-eksbuild.2", "v1.3.2-eksbuild.2"),
          "coredns",
          List.of(
              "v1.12.3-eksbuild.1",
              "v1.12.4-eksbuild.9",
              "v1.11.4-eksbuild.24",
              "v1.12.4-eksbuild.10"),
          "kube-proxy",
          List.of("v1.34.0-eksbuild.2"),
          "vpc-cni",
          List.of("v1.20.4-eksbuild.1"),
          "aws-ebs-csi-driver",
          List.of("v1.51.0-eksbuild.1", "v1.52.1-eksbuild.1"),
          "adot",
          List.of("v0.131.0-eksbuild.1"),
          "external-dns",
          List.of("v0.20.0-eksbuild.1"));

  private static final Map<String, List<String>> SERVICE_ACCOUNTS =
      Map.of(
          "aws-ebs-csi-driver",
          List.of("ebs-csi-controller-sa"),
          "adot",
          List.of("adot-col-prom-metrics", "adot-col-otlp-ingest"));

  private static final Map<String, String> POLICIES =
      Map.of(
          "ebs-csi-controller-sa",
          "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy",
          "adot-col-prom-metrics",
          "arn:aws:iam::aws:policy/AmazonPrometheusRemoteWriteAccess",
          "adot-col-otlp-ingest",
          "arn:aws:iam::aws:policy/AWSXrayWriteOnlyAccess");

  /** A version of the EBS driver that recommends another policy than the one before it. */
  private static final String WITH_NEWER_POLICY = "v1.52.1-eksbuild.1";

  private static final Map<String, String> SCHEMAS =
      Map.of(
          "coredns",
              """
      {"$schema": "http://json-schema.org/draft-06/schema#", "$ref": "#/definitions/Coredns", "definitions": {
        "Coredns": {"type": "object", "additionalProperties": false, "properties": {
          "corefile": {"type": "string"}, "replicaCount": {"type": "integer"},
          "tolerations": {"type": "array", "items": {"type": "object"}},
          "autoScaling": {"$ref": "#/definitions/AutoScaling"}}},
        "AutoScaling": {"type": "object", "additionalProperties": false, "properties": {
          "enabled": {"type": "boolean"}, "maxReplicas": {"type": "integer"}}}}}""",
          "aws-ebs-csi-driver",
              """
      {"$schema": "https://json-schema.org/draft/2019-09/schema", "type": "object", "additionalProperties": false,
       "properties": {"controller": {"type": "object", "properties": {"replicaCount": {"type": "integer"}}}}}""");

  private AddonCatalog() {}

  /** The calls that are about no cluster. */
  static Optional<Operation> operation(Request request) {
    var call =
        new EksRequest(List.of(), AwsCloud.query(request.uri().getRawQuery()), Json.object());
    String name = call.parameter("addonName");
    return switch (request.path()) {
      case "/addons/supported-versions" ->
          Optional.of(
              new Operation(
                  "DescribeAddonVersions", name, () -> Response.json(200, versions(name, call))));
      case "/addons/configuration-schemas" ->
          Optional.of(
              new Operation(
                  "DescribeAddonConfiguration",
                  name,
                  () -> Response.json(200, terms(name, call.parameter("addonVersion")))));
      default -> Optional.empty();
    };
  }

  /** The version, or the default for the empty string. Refuses one that is not offered. */
  static String version(String name, String asked) {
    if (!VERSIONS.containsKey(name)) {
      throw AwsError.invalid("Addon " + name + " specified is not supported");
    }
    if (!asked.isEmpty() && !VERSIONS.get(name).contains(asked)) {
      throw AwsError.invalid("Addon version specified is not supported");
    }
    return asked.isEmpty() ? VERSIONS.get(name).getFirst() : asked;
  }

  /** Those that can have a role by Pod Identity. */
  static List<String> serviceAccounts(String name) {
    return SERVICE_ACCOUNTS.getOrDefault(name, List.of());
  }

  private static JsonNode versions(String name, EksRequest call) {
    return call.page(
        "addons",
        VERSIONS.getOrDefault(name, List.of()).stream()
            .map(
                version -> {
                  ObjectNode addon = Json.object().put("addonName", name);
                  addon
                      .putArray("addonVersions")
                      .addObject()
                      .put("addonVersion", version)
                      .putArray("compatibilities")
                      .addObject()
                      .put("clusterVersion", call.parameter("kubernetesVersion"))
                      .put("defaultVersion", version.equals(version(name, "")));
                  return addon;
                })
            .toList());
  }

  private static JsonNode terms(String name, String version) {
    ObjectNode terms =
        Json.object()
            .put("addonName", name)
            .put("addonVersion", version(name, version))
            .put("configurationSchema", SCHEMAS.getOrDefault(name, "No configuration support"));
    serviceAccounts(name)
        .forEach(
            account ->
                terms
                    .withArrayProperty("podIdentityConfiguration")
                    .addObject()
                    .put("serviceAccount", account)
                    .putArray("recommendedManagedPolicies")
                    .add(POLICIES.get(account) + (version.equals(WITH_NEWER_POLICY) ? "V2" : "")));
    return terms;
  }
}
