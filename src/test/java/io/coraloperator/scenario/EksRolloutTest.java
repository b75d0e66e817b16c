package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What a rollout gates in the cloud, and what it lets by. One wave needs approval, so a change
 * waits for as long as a test likes.
 */
@SmallChart
class EksRolloutTest extends AddonTest {
  private KubeObject rollout;
  private KubeObject prod;

  @BeforeEach
  void joinRollout() {
    rollout = applyCoral("CoralRollout", "fleet", "waves: [{name: all, approval: Manual}]");
    prod = declare("rolloutRef: {name: fleet}");
    awaitReady(prod);
  }

  private void approve(KubeObject member) {
    rollout.annotate(
        "coral-operator.io/approve", "all/" + member.at("/status/rollout/change/id").asText());
  }

  @Test
  void anEditOfTheIdentityWaitsWholeWhileDriftIsRepairedAndLoweringGoesOff() {
    cluster.addOidcProvider();
    var mark = traffic.mark();
    prod.edit("spec: {eks: {identity: IRSA, roleName: renamed}}");
    letPass(Duration.ofMinutes(15));
    awaitReason(prod, "WaitingForRollout");
    assertThat(plan(prod)).contains("Create IAM role renamed");
    assertThat(writesSince(mark)).isEmpty();

    var change = prod.at("/status/rollout/change/id");
    setTrust(ROLE, OTHER_TRUST);
    prod.edit("spec: {agent: {lowerMinimums: false}}");
    letPass(Duration.ofMinutes(2));
    assertVendorRole(ROLE, vendor.podIdentityTrust(), false);
    assertThat(roles()).containsExactly(ROLE);
    assertThat(prod.at("/status/rollout/change/id")).isEqualTo(change);

    approve(prod);
    awaitReady(prod);
    aws.lags().waitOut();
    assertThat(rolesOfAgent()).containsExactly(arnOf("renamed"));
  }

  @Test
  void aManagedAddonsNewVersionWaitsAndItsFailureHaltsOnlyItself() {
    var dns = ready(addon("dns", "managed: {name: coredns}"));
    var classes = ready(addon("classes", "priorityClasses: {high: {value: 10}}"));
    var mark = traffic.mark();
    dns.edit("spec: {managed: {version: latest}}");
    classes.edit("spec: {priorityClasses: {low: {value: 1}}}");
    letPass(Duration.ofMinutes(15));
    assertThat(plan(dns)).containsExactly("Update EKS add-on coredns");
    assertThat(writesSince(mark)).isEmpty();

    cluster.failNextUpdate();
    approve(dns);
    assertThat(awaitReason(rollout, "RolloutHalted").getMessage())
        .contains("add-on coredns", "CoralAddon dns");
    approve(classes);
    ready(classes);

    dns.edit("spec: {managed: {version: v1.12.4-eksbuild.9}}");
    letPass(Duration.ofMinutes(15));
    assertThat(awsWrites(mark))
        .as("the failed update is not tried again meanwhile")
        .containsExactly("UpdateAddon");
    approve(dns);
    assertThat(ready(dns).at("/status/version").asText()).isEqualTo("v1.12.4-eksbuild.9");
    awaitReady(rollout);
  }

  @Test
  void aServicesTypedFieldsWaitAndItsRemovalDoesNot() {
    var dns = ready(service("dns", "externalDns: {}"));
    var mark = traffic.mark();
    dns.edit("spec: {externalDns: {policy: sync, zoneIdFilters: [Z1]}}");
    letPass(Duration.ofMinutes(15));
    assertThat(awaitReason(dns, "WaitingForRollout").getMessage()).contains("externalDns.policy");
    assertThat(writesSince(mark)).isEmpty();

    target.helm("uninstall", "external-dns", "-n", "kube-system");
    letPass(Duration.ofMinutes(15));
    assertThat(deployment("external-dns").exists())
        .as("a missing release is no way round the gate")
        .isFalse();

    remove(dns);
    assertThat(roles()).containsExactly(ROLE);
    awaitReady(rollout);
  }

  private static final String OTHER_TRUST =
      "{\"Version\": \"2012-10-17\", \"Statement\": [{\"Effect\": \"Allow\", \"Principal\": {\"Service\": \"ec2.amazonaws.com\"}, \"Action\": \"sts:AssumeRole\"}]}";

  @Test
  void anAutoscalerThatCoralHasSwitchedOffProvesNoChange() {
    var scaler = ready(service("scaler", "clusterAutoscaler: {}"));
    deployment("cluster-autoscaler")
        .editAs(
            "zoorik-agent",
            "{metadata: {annotations: {coral.zoorik.com/replicas-before-karpenter: '1'}}, spec: {replicas: 0}}");

    scaler.edit("spec: {clusterAutoscaler: {expander: most-pods}}");
    letPass(Duration.ofMinutes(15));

    awaitReason(scaler, "WaitingForRollout");
    assertThat(rollout.condition("Ready").orElseThrow().getMessage())
        .contains("Skipped", "CoralAddon scaler");
  }
}
