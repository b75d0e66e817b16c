package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.scenario.rights.Rights;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.eks.model.Addon;
import software.amazon.awssdk.services.eks.model.AddonPodIdentityAssociations;
import software.amazon.awssdk.services.eks.model.CreateAddonRequest;

@Quick
class ManagedAddonTest extends AddonTest {
  private static final String EBS = "aws-ebs-csi-driver";

  @Test
  void checksTheConfigurationThenResolvesVersionsAndLeavesCoreDnsRunning() {
    var mark = traffic.mark();
    var dns =
        addon(
            "dns",
            "managed: {name: coredns, version: default, configuration: {autoScaling: {enable: true}, replicaCount: two}}");
    assertStalled(
        dns,
        "InvalidValues",
        "spec.managed.configuration.autoScaling.enable is not a known key; allowed there: enabled, maxReplicas",
        "spec.managed.configuration.replicaCount: string found");
    dns.edit("spec: {mode: Plan, managed: {configuration: {autoScaling: null, replicaCount: 3}}}");
    awaitReason(dns, "ChangesPending");
    assertThat(plan(dns)).containsExactly("Create EKS add-on coredns");
    assertThat(awsWrites(mark)).isEmpty();

    ready(dns.edit("spec: {mode: Apply}"));
    assertThat(dns.at("/status/version").asText()).isEqualTo("v1.12.3-eksbuild.1");
    ready(dns.edit("spec: {managed: {version: latest, configuration: null}}"));
    assertThat(dns.at("/status/resolvedVersion").asText()).isEqualTo("v1.12.4-eksbuild.10");
    assertThat(live("coredns").addonVersion()).isEqualTo("v1.12.4-eksbuild.10");
    assertThat(live("coredns").configurationValues()).isEqualTo("{}");
    assertStalled(
        dns.edit("spec: {managed: {version: v9.0.0}}"),
        "InvalidSpec",
        "v1.12.4-eksbuild.10, v1.12.4-eksbuild.9");
    remove(dns);
    assertThat(addons()).contains("coredns");
  }

  @Test
  void comparesValuesAsDataAndTakesOverOnlyWhenAsked() {
    createByHand(
        "coredns",
        r -> r.configurationValues("{\n \"replicaCount\": 3, \"corefile\": \".:53 {\\n}\\n\"}\n"));
    var mark = traffic.mark();
    var dns =
        addon(
            "dns",
            "managed: {name: coredns, configuration: {corefile: \".:53 {\\n}\\n\", replicaCount: 3}}");
    assertStalled(dns, "ForeignObject", "spec.adopt");
    ready(dns.edit("spec: {adopt: true}"));
    cluster
        .eks()
        .updateAddon(
            r ->
                r.clusterName("prod")
                    .addonName("coredns")
                    .configurationValues("replicaCount: 3\ncorefile: |\n  .:53 {\n  }\n"));
    aws.lags().waitOut();
    assertSettled(dns);
    assertThat(awsWrites(mark)).isEmpty();

    cluster.setAddonHealth("coredns", "DEGRADED", "InsufficientNumberOfReplicas", "No node fits.");
    reconcile(dns);
    assertStalled(dns, "AddonUnhealthy", "DEGRADED", "InsufficientNumberOfReplicas: No node fits.");
  }

  @Test
  void anUpgradeKeepsTheRoleAndAFailedOneIsNotRepeated() {
    String role = aws.addServiceRole("allowed-ebs", "pods.eks");
    var ebs =
        addon(
            "ebs",
            "managed: {name: %s, configuration: {controller: {replicaCount: 1}}}, role: {arn: '%s', identity: IRSA}"
                .formatted(EBS, arnOf("admin")));
    assertStalled(ebs, "RoleNotAllowed", "role/admin", "allowedRoles");
    ready(ebs.edit("spec: {role: {arn: '%s'}}".formatted(role)));

    var mark = traffic.mark();
    cluster.failNextUpdate();
    assertStalled(ebs.edit("spec: {managed: {version: latest}}"), "CloudRejected", "failed");
    assertThat(awsWrites(mark)).containsExactly("UpdateAddon");
    assertThat(live(EBS).statusAsString()).isEqualTo("UPDATE_FAILED");
    ebs.editStatus("status: null");
    secret("aws", aws.secretData()).annotate("touched", "to start a reconcile");
    assertStalled(ebs, "CloudRejected", "UPDATE_FAILED");
    assertThat(awsWrites(mark)).containsExactly("UpdateAddon");

    mark = traffic.mark();
    reconcile(ebs);
    ready(ebs);
    assertThat(awsWrites(mark)).containsExactly("UpdateAddon");
    assertThat(live(EBS).addonVersion()).isEqualTo("v1.52.1-eksbuild.1");
    assertThat(live(EBS).serviceAccountRoleArn()).isEqualTo(role);

    ready(ebs.edit("spec: {role: {identity: PodIdentity}}"));
    assertThat(live(EBS).serviceAccountRoleArn()).isNull();
    assertThat(live(EBS).podIdentityAssociations()).hasSize(1);
    assertSettled(ebs);
    remove(ebs);
    assertThat(addons()).containsExactly("eks-pod-identity-agent");
  }

  @Test
  void anAdoptedAddonKeepsItsRoleAndValuesAndStays() {
    createByHand(
        EBS,
        r ->
            r.serviceAccountRoleArn(arnOf("theirs"))
                .configurationValues("controller: {replicaCount: 4}"));
    var ebs =
        ready(addon("ebs", "adopt: true, managed: {name: %s, version: latest}".formatted(EBS)));
    remove(ebs);
    assertThat(live(EBS).addonVersion()).isEqualTo("v1.52.1-eksbuild.1");
    assertThat(live(EBS).serviceAccountRoleArn()).isEqualTo(arnOf("theirs"));
    assertThat(live(EBS).configurationValues()).contains("\"replicaCount\":4");
  }

  @Test
  void aPlanNeverShowsAnAdoptedAddonsLiveConfiguration() {
    createByHand("coredns", r -> r.configurationValues("corefile: 'tsig live-s3cret'"));

    var dns =
        addon(
            "dns",
            "adopt: true, mode: Plan, managed: {name: coredns, configuration: {corefile: public}}");

    awaitReason(dns, "ChangesPending");
    assertThat(dns.status().toString()).contains("corefile").doesNotContain("live-s3cret");
  }

  @Test
  void anAdoptedAddonKeepsItsOtherAssociations() {
    String theirs = aws.addServiceRole("theirs", "pods.eks");
    String ours = aws.addServiceRole("allowed-metrics", "pods.eks");
    createByHand(
        "adot",
        r ->
            r.podIdentityAssociations(
                AddonPodIdentityAssociations.builder()
                    .serviceAccount("adot-col-otlp-ingest")
                    .roleArn(theirs)
                    .build()));

    var adot =
        addon("adot", "adopt: true, managed: {name: adot}, role: {arn: '%s'}".formatted(ours));
    assertStalled(adot, "InvalidSpec", "adot-col-prom-metrics", "spec.managed.serviceAccount");
    ready(adot.edit("spec: {managed: {serviceAccount: adot-col-prom-metrics}}"));
    assertThat(podRoles())
        .isEqualTo(Map.of("adot-col-otlp-ingest", theirs, "adot-col-prom-metrics", ours));

    ready(adot.edit("spec: {role: {identity: IRSA}}"));
    assertThat(podRoles()).isEqualTo(Map.of("adot-col-otlp-ingest", theirs));
  }

  @Test
  void aFailedCreationLeavesNoAssociationInTheWayOrBehind() {
    String role = aws.addServiceRole("allowed-ebs", "pods.eks");
    var ebs = ready(addon("ebs", "managed: {name: %s}, role: {arn: '%s'}".formatted(EBS, role)));

    cluster.setAddonHealth(EBS, "CREATE_FAILED", "ConfigurationConflict", "Conflicts found.");
    reconcile(ebs);
    ready(ebs);
    assertThat(podRoles()).isEqualTo(Map.of("ebs-csi-controller-sa", role));

    cluster.setAddonHealth(EBS, "CREATE_FAILED", "ConfigurationConflict", "Conflicts found.");
    remove(ebs);
    assertThat(podRoles()).isEmpty();
  }

  @Test
  void aCreationThatMeetsAStartingWebhookIsTriedAgain() {
    cluster.refuseAddonObjects(2);
    var mark = traffic.mark();

    var dns = ready(addon("dns", "managed: {name: coredns}"));

    assertThat(awsWrites(mark))
        .containsExactly("CreateAddon", "DeleteAddon", "CreateAddon", "DeleteAddon", "CreateAddon");
    assertThat(dns.events()).noneMatch(event -> event.getType().equals("Warning"));
  }

  @Test
  @EndToEnd
  void aChartIsNotInstalledWhileItsManagedTwinIsBeingCreated() {
    var mark = traffic.mark();
    var slow = traffic.on(calling("CreateAddon")).delay(Duration.ofSeconds(2));
    var managed = addon("managed", "managed: {name: external-dns}");
    await("the creation to begin", () -> slow.hits() == 1);

    assertStalled(service("chart", "externalDns: {}"), "AlreadyRunning", "EKS add-on external-dns");
    ready(managed);
    assertThat(writesSince(mark)).extracting(Call::operation).containsExactly("CreateAddon");
  }

  private void createByHand(String name, Consumer<CreateAddonRequest.Builder> settings) {
    cluster.eks().createAddon(r -> r.clusterName("prod").addonName(name).applyMutation(settings));
    aws.lags().waitOut();
  }

  private Map<String, String> podRoles() {
    return associations("kube-system").stream()
        .collect(Collectors.toMap(it -> it.serviceAccount(), it -> it.roleArn()));
  }

  private Addon live(String name) {
    return cluster.eks().describeAddon(r -> r.clusterName("prod").addonName(name)).addon();
  }

  @Test
  void anUpgradeThatWouldCostAnAddonItsRoleIsRefused() {
    account.edit("spec: {allowedAddonPolicies: ['*/AmazonEBSCSIDriverPolicy']}");
    var ebs = ready(addon("ebs", "managed: {name: %s}".formatted(EBS)));
    var mark = traffic.mark();

    ebs.edit("spec: {managed: {version: latest}}");

    assertThat(awaitReason(ebs, "RoleNotAllowed").getMessage())
        .contains("AmazonEBSCSIDriverPolicyV2", "allowedAddonPolicies");
    assertThat(writesSince(mark)).isEmpty();
    assertThat(podRoles()).isEqualTo(Map.of("ebs-csi-controller-sa", roleArn(ebs)));
  }

  @Test
  void anAddonThatNeedsARoleSaysSoAndGetsOneOnceTheAccountAllowsItsPolicies() {
    var start = traffic.mark();
    var policy = "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy";
    var ebs = addon("ebs", "managed: {name: %s}".formatted(EBS));
    assertThat(awaitReady(ebs).getMessage())
        .contains("has no role", policy, "allowedAddonPolicies");
    account.edit("spec: {allowedAddonPolicies: ['*/AmazonEFS*']}");
    assertSettled(ebs);

    account.edit("spec: {allowedAddonPolicies: ['*/AmazonEBS*']}");
    await("the role", () -> !roleArn(ebs).isEmpty());
    assertThat(awaitReady(ebs).getMessage()).doesNotContain("has no role");
    assertThat(podRoles()).isEqualTo(Map.of("ebs-csi-controller-sa", roleArn(ebs)));
    assertThat(iam.listAttachedRolePolicies(r -> r.roleName(roleName(ebs))).attachedPolicies())
        .extracting(it -> it.policyArn())
        .containsExactly(policy);
    assertThat(trustOf(roleName(ebs)).toString()).contains(cluster.arn(), "ebs-csi-controller-sa");
    assertSettled(ebs);

    account.edit("spec: {allowedRoles: ['*']}");
    ready(ebs.edit("spec: {role: {arn: '%s'}}".formatted(roleArn(ebs))));
    account.edit("spec: {allowedAddonPolicies: null}");
    assertSettled(ebs);

    ebs.edit("spec: {role: null}");
    await("the role to go", () -> roleArn(ebs).isEmpty());
    assertThat(roles()).isEmpty();

    account.edit("spec: {allowedAddonPolicies: ['*']}");
    var adot = ready(addon("adot", "managed: {name: adot}"));
    assertThat(podRoles()).containsKeys("adot-col-otlp-ingest", "adot-col-prom-metrics");
    remove(adot);
    remove(ebs);
    assertThat(roles()).isEmpty();
    Rights.assertEnough(traffic, start, "aws", "cluster", "add-ons");
  }
}
