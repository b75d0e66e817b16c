package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CoreServiceTest extends AddonTest {
  private static final String CONTROLLER = "aws-load-balancer-controller";

  @Test
  void externalDnsIsPlannedInstalledRepairedAndRemoved() {
    var mark = traffic.mark();
    var dns =
        service(
            "dns",
            "mode: Plan, externalDns: {zoneIdFilters: [/hostedzone/Z123]}, values: {extraArgs: [--txt-prefix=x]}");
    awaitReason(dns, "ChangesPending");
    assertThat(plan(dns))
        .contains("Install Helm release kube-system/external-dns")
        .anyMatch(line -> line.startsWith("Create IAM role coral-external-dns-prod-"));
    assertThat(writesSince(mark)).isEmpty();

    ready(dns.edit("spec: {mode: Apply}"));
    assertThat(rolesOfPods("external-dns")).containsExactly(roleArn(dns));
    assertThat(inlinePolicies(roleName(dns))).contains("hostedzone/Z123");
    var values = valuesOf("external-dns");
    assertThat(values.path("extraArgs").valueStream().map(JsonNode::asText))
        .containsExactly("--zone-id-filter=Z123", "--txt-prefix=x");
    assertThat(values.path("policy").asText()).isEqualTo("upsert-only");
    assertThat(values.path("txtOwnerId").asText()).isEqualTo("prod.eu-west-1." + aws.id());
    assertSettled(dns);

    deployment("external-dns").delete();
    reconcile(dns);
    assertThat(deployment("external-dns").exists()).isTrue();
    remove(ready(dns));
    assertThat(deployment("external-dns").exists()).isFalse();
    assertThat(roles()).isEmpty();
  }

  @Test
  void theControllerKeepsItsCertificateAndVersionAndGetsNewCrds() {
    var controller = ready(service("lb", "loadBalancerController: {}, role: {policy: Managed}"));
    String role = roleName(controller);
    assertThat(policyNames(role)).isEmpty();
    assertThat(iam.listAttachedRolePolicies(r -> r.roleName(role)).attachedPolicies()).hasSize(1);
    var certificate = target.object("v1", "Secret", "kube-system", "webhook-tls");
    var first = certificate.at("/data");
    assertSettled(controller);

    ready(controller.edit("spec: {chart: {version: 3.6.0}, role: {policy: Inline}}"));
    assertThat(
            target
                .object(
                    "apiextensions.k8s.io/v1",
                    "CustomResourceDefinition",
                    "",
                    "bindings.stand-in.example.com")
                .at("/spec/versions/0/schema/openAPIV3Schema/description")
                .asText())
        .isEqualTo("3.6.0");
    assertThat(certificate.at("/data")).isEqualTo(first);
    assertThat(inlinePolicies(role)).contains("elasticloadbalancing:CreateLoadBalancer");
    assertThat(iam.listPolicies(r -> r.scope("Local")).policies()).isEmpty();

    String elsewhere = "arn:aws:iam::999999999999:role/allowed-lb";
    ready(
        controller.edit(
            "spec: {chart: {version: null}, role: {policy: null, arn: '%s'}}"
                .formatted(elsewhere)));
    assertThat(controller.at("/status/version").asText()).isEqualTo("3.6.0");
    assertThat(
            target
                .object("v1", "ServiceAccount", "kube-system", CONTROLLER)
                .at("/metadata/annotations/eks.amazonaws.com~1role-arn")
                .asText())
        .isEqualTo(elsewhere);
    assertThat(roles()).isEmpty();
  }

  @Test
  void theAutoscalerRunsOnFargateFollowsTheMinorAndYieldsToCoral() {
    cluster.addOidcProvider();
    aws.subnets().add("subnet-a", "eu-west-1a");
    aws.subnets().add("subnet-b", "eu-west-1b");
    var scaler =
        ready(
            service(
                "scaler",
                "clusterAutoscaler: {}, fargate: {executionRoleArn: '%s', subnetIds: [subnet-a, subnet-b], disallowedZones: [eu-west-1b]}"
                    .formatted(aws.addServiceRole("allowed-pods", "eks-fargate-pods"))));
    assertThat(profileSubnets()).containsExactly(List.of("subnet-a"));
    aws.lags().waitOut();
    assertThat(rolesOfPods("cluster-autoscaler")).containsExactly(roleArn(scaler));
    assertThat(addons()).as("IRSA needs no Pod Identity agent").isEmpty();
    var deployment = deployment("cluster-autoscaler");
    assertThat(deployment.at("/spec/template/spec/containers/0/image").asText())
        .endsWith(":v1.34.5");

    deployment.editAs(
        "zoorik-agent",
        "{metadata: {annotations: {coral.zoorik.com/replicas-before-karpenter: '1'}}, spec: {replicas: 0}}");
    cluster.setVersion("1.35");
    assertSettled(scaler);
    assertThat(awaitReady(scaler).getMessage()).contains("Coral has switched");

    deployment.editAs(
        "zoorik-agent",
        "{metadata: {annotations: {coral.zoorik.com/replicas-before-karpenter: null}}, spec: {replicas: 1}}");
    ready(scaler.edit("spec: {fargate: {disallowedZones: [eu-west-1a]}}"));
    assertThat(deployment.at("/spec/template/spec/containers/0/image").asText())
        .endsWith(":v1.35.2");
    assertThat(profileSubnets()).containsExactly(List.of("subnet-b"));
    assertStalled(scaler.edit("spec: {clusterAutoscaler: {oke: {}}}"), "InvalidSpec", "oke");
    remove(scaler);
    assertThat(profileSubnets()).isEmpty();
    assertThat(deployment.exists()).isFalse();
    assertThat(roles()).containsExactly("allowed-pods");
  }

  @Test
  void aRunningCopyIsNeverDoubledAndIsTakenOverOnlyAsDeclared() {
    target.helm(
        "install",
        "old-dns",
        sandbox.registry().services().ociUrl() + "/external-dns",
        "--version=1.21.1",
        "-n",
        "kube-system",
        "--set=policy=sync,txtOwnerId=legacy");
    var mark = traffic.mark();
    var second = service("second", "externalDns: {}");
    assertStalled(second, "AlreadyRunning", "Deployment kube-system/old-dns");
    remove(second);
    cluster.addOidcProvider();
    var moved = service("moved", "adopt: true, externalDns: {}, release: {name: old-dns}");
    assertStalled(moved, "ForeignObject", "service account old-dns");
    remove(moved);
    var dns =
        service(
            "dns",
            "externalDns: {}, release: {name: old-dns, serviceAccount: old-dns}, role: {identity: IRSA}");
    assertStalled(dns, "ForeignObject", "spec.adopt");
    assertStalled(dns.edit("spec: {adopt: true}"), "UndeclaredValues", "declare: policy.");
    assertThat(writesSince(mark)).isEmpty();

    ready(dns.edit("spec: {externalDns: {policy: sync}}"));
    assertThat(valuesOf("old-dns").path("txtOwnerId").asText()).isEqualTo("legacy");
    String role = roleName(dns);
    remove(dns);
    assertThat(deployment("old-dns").exists()).isTrue();
    assertThat(roles()).containsExactly(role);
  }

  @Test
  void onlyAnAllowedRoleIsUsedAndNeverThroughValues() {
    var mark = traffic.mark();
    String admin = aws.addServiceRole("admin", "pods.eks");
    var dns = service("dns", "externalDns: {}, role: {arn: '%s'}".formatted(admin));
    assertStalled(dns, "RoleNotAllowed", admin);
    assertStalled(
        dns.edit(
            "spec: {role: null, values: {serviceAccount: {annotations: {eks.amazonaws.com/role-arn: '%s'}}}}"
                .formatted(admin)),
        "InvalidValues",
        "spec.role.arn");
    assertStalled(
        dns.edit(
            "spec: {values: {serviceAccount: {annotations: {eks.amazonaws.com/role-arn: null, '{{ .Values.key }}': x}}}}"),
        "InvalidValues",
        "plain text");
    assertStalled(
        dns.edit("spec: {values: {serviceAccount: {annotations: null, name: other}}}"),
        "InvalidValues",
        "spec.release.serviceAccount");
    assertStalled(
        dns.edit(
            "spec: {values: null, fargate: {executionRoleArn: '%s', subnetIds: [subnet-a]}}"
                .formatted(admin)),
        "RoleNotAllowed",
        "spec.fargate.executionRoleArn");
    assertStalled(
        addon("logs", "fargateLogging: {executionRoleArns: ['%s']}".formatted(admin)),
        "RoleNotAllowed",
        "executionRoleArns");
    assertThat(writesSince(mark)).isEmpty();

    String allowed = aws.addServiceRole("allowed-dns", "pods.eks");
    ready(dns.edit("spec: {fargate: null, role: {arn: '%s'}}".formatted(allowed)));
    assertThat(rolesOfPods("external-dns")).containsExactly(allowed);
    remove(dns);
    assertThat(traffic.writes(mark)).noneMatch(call -> call.service().equals("iam"));
  }

  @Test
  void aNewDaemonSetKeepsOffFargateAndAnInstalledOneIsNotUpgradedForThat() {
    var metrics =
        ready(
            service(
                "metrics",
                "cloudWatchAgent: {}, pods: {nodeAffinity: [{key: tier, operator: Exists}]}"));
    var values = valuesOf("aws-cloudwatch-metrics", "amazon-cloudwatch");
    assertThat(values.path("hostNetwork").asBoolean()).isTrue();
    assertThat(values.path("affinity").findValuesAsText("key"))
        .containsExactly("tier", "eks.amazonaws.com/compute-type");
    assertSettled(metrics);

    // This leaves the values that release 0.1.0 gave.
    ready(metrics.edit("spec: {pods: null, values: {hostNetwork: false, affinity: none}}"));
    ready(metrics.edit("spec: {values: null}"));
    assertThat(
            valuesOf("aws-cloudwatch-metrics", "amazon-cloudwatch")
                .propertyStream()
                .map(Map.Entry::getKey))
        .doesNotContain("hostNetwork", "affinity");
  }

  @Test
  void addonsWaitOutAWebhookThatIsNotReady() {
    // The sandbox's API servers call no webhook, so this is their answer while one is starting.
    var refusal =
        Json.object()
            .put("apiVersion", "v1")
            .put("kind", "Status")
            .put("status", "Failure")
            .put("reason", "InternalError")
            .put("code", 500)
            .put(
                "message",
                "Internal error occurred: failed calling webhook \"mservice.elbv2.k8s.aws\": no endpoints available for service");
    var webhook =
        traffic
            .on(
                call ->
                    target.received(call) && call.write() && call.toString().contains("services"))
            .answer(Response.json(500, refusal));
    var dns = service("dns", "externalDns: {}");
    awaitCondition(
        dns,
        "a wait for the webhook",
        it -> it.getReason().equals("Progressing") && it.getMessage().contains("webhook"));
    var mappings = addon("names", "serviceDnsMappings: {db: {targetDns: db.example.com}}");
    assertThat(awaitReason(mappings, "Progressing").getMessage()).contains("webhook");
    webhook.close();
    ready(mappings);
    remove(ready(dns));
    assertThat(deployment("external-dns").exists()).isFalse();
  }

  @Test
  void aTakeOverInOneClusterCountsForNothingInAnother() {
    var dns = ready(service("dns", "externalDns: {}"));
    var other = leaseTarget();
    other.helm(
        "install",
        "external-dns",
        sandbox.registry().services().ociUrl() + "/external-dns",
        "--version=1.21.1",
        "-n",
        "kube-system");
    clusterResource(
        "other",
        "clusterResourceId: '%s', accountRef: {name: %s}"
            .formatted(aws.addCluster("other", other).arn(), namespace));
    assertStalled(dns.edit("spec: {clusterRef: {name: other}}"), "ForeignObject", "spec.adopt");
    reconcile(dns);
    assertStalled(dns, "ForeignObject", "spec.adopt");
  }

  @Test
  void podsMoveToIrsaWithTheirRoleAndOntoFargate() {
    cluster.addOidcProvider();
    aws.subnets().add("subnet-a", "eu-west-1a");
    var dns = ready(service("dns", "externalDns: {}"));
    var scaler = ready(service("scaler", "clusterAutoscaler: {}"));
    dns.edit("spec: {role: {identity: IRSA}}");
    scaler.edit(
        "spec: {fargate: {executionRoleArn: '%s', subnetIds: [subnet-a]}}"
            .formatted(aws.addServiceRole("allowed-pods", "eks-fargate-pods")));
    assertThat(rolesOfPods(ready(dns).at("/status/release/name").asText()))
        .containsExactly(roleArn(dns));
    assertThat(rolesOfPods(ready(scaler).at("/status/release/name").asText()))
        .containsExactly(roleArn(scaler));
    assertThat(cluster.eks().listPodIdentityAssociations(r -> r.clusterName("prod")).associations())
        .isEmpty();
    assertSettled(dns, scaler);
  }

  @Test
  void aRenameRemovesNothingAndAClusterThatIsGoneLeavesNoRole() {
    var old = ready(service("a-metrics", "cloudWatchAgent: {}"));
    var mark = traffic.mark();
    var renamed = service("b-metrics", "cloudWatchAgent: {}");
    assertStalled(renamed, "AlreadyClaimed", "a-metrics");
    remove(old);
    ready(renamed);
    assertThat(writesSince(mark)).isEmpty();

    var elsewhere = service("c-metrics", "cloudWatchAgent: {}, release: {name: moved}");
    assertStalled(elsewhere, "AlreadyClaimed", "b-metrics");
    remove(renamed);
    assertThat(rolesOfPods(ready(elsewhere).at("/status/release/name").asText()))
        .containsExactly(roleArn(elsewhere));

    cluster.delete();
    elsewhere.delete();
    await("the first not found", () -> elsewhere.status().has("clusterNotFoundSince"));
    assertThat(roles()).hasSize(1);

    awaitGone(elsewhere);
    assertThat(roles()).isEmpty();
  }

  private List<List<String>> profileSubnets() {
    var eks = cluster.eks();
    return eks.listFargateProfiles(r -> r.clusterName("prod")).fargateProfileNames().stream()
        .map(
            name ->
                eks.describeFargateProfile(r -> r.clusterName("prod").fargateProfileName(name))
                    .fargateProfile()
                    .subnets())
        .toList();
  }
}
