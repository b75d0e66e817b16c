package io.coraloperator.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * Holds our values against the real charts, each a subfolder of CORAL_UPSTREAM_CHARTS under its own
 * name.
 */
@EnabledIfEnvironmentVariable(named = "CORAL_UPSTREAM_CHARTS", matches = ".+")
class UpstreamChartsTest extends AddonTest {
  private static final String PODS =
      "image: {repository: mirror.example.com/app, tag: v7.7.7}, resources: {requests: {cpu: 123m}, limits: {memory: 321Mi}}, tolerations: [{key: tolerated, operator: Exists}], nodeAffinity: [{key: preferred-label, operator: Exists}], priorityClassName: system-node-critical";
  private static final String LABELLED =
      ", labels: {own-label: x}, annotations: {own-annotation: x}";

  private KubeObject addon;

  @Test
  void fluentBit() throws IOException {
    assertThat(
            install(
                "aws-for-fluent-bit",
                ", annotations: {own-annotation: x}",
                """
        fluentBit: {logGroup: {name: apps}, streamPrefix: pre-, extraInputs: Rotate_Wait 41, extraFilters: Labels Off,
          additionalInputs: "[INPUT]\\n    Name cpu", additionalFilters: "[FILTER]\\n    Name grep", additionalOutputs: "[OUTPUT]\\n    Name stdout", parsers: "[PARSER]\\n    Name mine",
          input: {tag: app.*, path: /logs/*.log, db: /logs/db, parser: docker, dockerMode: true, memBufLimit: 9MB, skipLongLines: false, refreshInterval: 42}}"""))
        .contains(
            "region eu-west-1",
            "log_group_name apps",
            "log_stream_prefix pre-",
            "Rotate_Wait 41",
            "Labels Off",
            "Name cpu",
            "Name grep",
            "Name stdout",
            "Name mine",
            "Tag app.*",
            "Match app.*",
            "Path /logs/*.log",
            "DB /logs/db",
            "Parser docker",
            "Docker_Mode On",
            "Mem_Buf_Limit 9MB",
            "Skip_Long_Lines Off",
            "Refresh_Interval 42",
            "own-annotation")
        .doesNotContain("auto_create_group", "multiline.parser");
  }

  @Test
  void loadBalancerController() throws IOException {
    assertThat(
            install(
                "aws-load-balancer-controller",
                LABELLED,
                "loadBalancerController: {defaultTags: {team: platform}}"))
        .contains(
            "--cluster-name=prod",
            "--aws-region=eu-west-1",
            "--aws-vpc-id=vpc-",
            "--default-tags=team=platform",
            "podAntiAffinity",
            "own-label",
            "own-annotation");
    var certificate = target.object("v1", "Secret", "services", "aws-load-balancer-tls");
    var first = certificate.at("/data");
    ready(addon.edit("spec: {loadBalancerController: {defaultTags: {team: web}}}"));
    assertThat(certificate.at("/data")).isEqualTo(first);
  }

  @Test
  void externalDns() throws IOException {
    assertThat(
            install(
                "external-dns",
                LABELLED,
                "externalDns: {sources: [ingress], domainFilters: [example.com], zoneIdFilters: [Z1, Z2], zoneTagFilters: {env: '{{prod}}', shared: ''}, policy: sync, ownerId: me, pollInterval: 2m, triggerLoopOnEvent: true, batchChangeSize: 1000000, batchChangeInterval: 3s, zonesCacheDuration: 1h}"))
        .contains(
            "--source=ingress",
            "--domain-filter=example.com",
            "--zone-id-filter=Z1",
            "--zone-id-filter=Z2",
            "--aws-zone-tags=env={{prod}}",
            "--aws-zone-tags=shared",
            "--policy=sync",
            "--registry=txt",
            "--txt-owner-id=me",
            "--interval=2m",
            "--events",
            "--aws-batch-change-size=1000000",
            "--aws-batch-change-interval=3s",
            "--aws-zones-cache-duration=1h",
            "--provider=aws",
            "AWS_DEFAULT_REGION",
            "own-label",
            "own-annotation")
        .doesNotContain("--source=service");
  }

  @Test
  void clusterAutoscaler() throws IOException {
    assertThat(
            install(
                "cluster-autoscaler",
                LABELLED,
                "clusterAutoscaler: {expander: most-pods, scaleDownDelayAfterAdd: 7m, scaleDownUnneededTime: 8m, skipNodesWithLocalStorage: false, logVerbosity: 2, discoveryTags: {team: web}}"))
        .contains(
            "--cloud-provider=aws",
            "--expander=most-pods",
            "--scale-down-delay-after-add=7m",
            "--scale-down-unneeded-time=8m",
            "--skip-nodes-with-local-storage=false",
            "--v=2",
            "asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/prod,team=web",
            "eu-west-1",
            "own-label",
            "own-annotation");
  }

  @Test
  void cloudWatchAgent() throws IOException {
    assertThat(
            install(
                "aws-cloudwatch-metrics",
                "",
                "cloudWatchAgent: {enhancedContainerInsights: false}"))
        .contains("\"cluster_name\": \"prod\"")
        .doesNotContain("\"enhanced_container_insights\": true");
  }

  /**
   * Checks the fields that all services share and that a second reconcile writes nothing. Gives
   * every key and text of the live objects.
   */
  private String install(String chart, String morePods, String service) throws IOException {
    Path folder = Path.of(System.getenv("CORAL_UPSTREAM_CHARTS"), chart);
    JsonNode metadata =
        KubeObject.documents(Files.readString(folder.resolve("Chart.yaml"))).getFirst();
    String version = metadata.path("version").asText();
    var repository =
        sandbox
            .registry()
            .newRepository()
            .add(sandbox.registry().pack(folder, version, metadata.path("appVersion").asText()));
    cluster.addOidcProvider();
    String spec =
        "%s, chart: {repository: '%s', version: %s}, release: {name: own-name, namespace: services, serviceAccount: own-account}, role: {identity: IRSA}, pods: {%s%s}"
            .formatted(service, repository.httpsUrl(), version, PODS, morePods);
    addon = ready(addon("service", spec));
    assertSettled(addon);
    aws.lags().waitOut();
    assertThat(target.client().pods().inNamespace("services").list().getItems())
        .isNotEmpty()
        .allSatisfy(
            pod ->
                assertThat(cluster.roleOfPod("services", "own-account", Target.environment(pod)))
                    .contains(roleArn(addon)));
    String objects =
        texts(
                Json.parse(
                    target.kubectl(
                        "get", "deployments,daemonsets,configmaps", "-n", "services", "-o=json")))
            .collect(joining("\n"))
            .replaceAll(" +", " ");
    assertThat(objects)
        .contains(
            "mirror.example.com/app:v7.7.7",
            "123m",
            "321Mi",
            "tolerated",
            "preferred-label",
            "system-node-critical",
            "own-account",
            "own-name");
    return objects;
  }

  private static Stream<String> texts(JsonNode node) {
    return node.isValueNode()
        ? Stream.of(node.asText())
        : Stream.concat(
            node.propertyStream().map(Map.Entry::getKey),
            node.valueStream().flatMap(UpstreamChartsTest::texts));
  }
}
