package io.coraloperator.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import java.net.URLDecoder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/**
 * A test of add-ons, on an EKS cluster whose CoralCluster has no agent. Roles named allowed-* may
 * be named.
 */
abstract class AddonTest extends EksSandboxTest {
  @BeforeEach
  final void declareCluster() {
    account.edit("spec: {allowedRoles: ['arn:aws:iam::*:role/allowed-*']}");
    clusterResource(
        "prod",
        "clusterResourceId: '%s', accountRef: {name: %s}".formatted(cluster.arn(), namespace));
  }

  void clusterResource(String name, String spec) {
    applyCoral("CoralCluster", name, spec);
  }

  KubeObject addon(String name, String spec) {
    return applyCoral("CoralAddon", name, "clusterRef: {name: prod}", spec);
  }

  /** An add-on whose chart is a stand-in. */
  KubeObject service(String name, String spec) {
    return addon(
        name,
        "chart: {repository: '%s'}, %s".formatted(sandbox.registry().services().httpsUrl(), spec));
  }

  KubeObject ready(KubeObject addon) {
    awaitReady(addon);
    return addon;
  }

  void remove(KubeObject addon) {
    addon.delete();
    awaitGone(addon);
  }

  void assertStalled(KubeObject addon, String reason, String... words) {
    assertThat(awaitReason(addon, reason).getMessage()).contains(words);
    assertThat(addon.condition("Stalled").orElseThrow().getStatus()).isEqualTo("True");
  }

  void assertSettled(KubeObject... addons) {
    var mark = traffic.mark();
    int runs = operator().helmRunsButPulls().size();
    Stream.of(addons).forEach(this::reconcile);
    assertThat(writesSince(mark)).isEmpty();
    assertThat(operator().helmRunsButPulls()).hasSize(runs);
    Stream.of(addons).forEach(this::awaitReady);
  }

  KubeObject deployment(String name) {
    return target.object("apps/v1", "Deployment", "kube-system", name);
  }

  JsonNode valuesOf(String release) {
    return valuesOf(release, "kube-system");
  }

  JsonNode valuesOf(String release, String inNamespace) {
    return Json.parse(target.helm("get", "values", release, "-n", inNamespace, "-o", "json"));
  }

  /** The roles that the release's pods can get from AWS now. */
  List<String> rolesOfPods(String release) {
    return target
        .client()
        .pods()
        .inAnyNamespace()
        .withLabel("app.kubernetes.io/instance", release)
        .list()
        .getItems()
        .stream()
        .filter(pod -> !pod.isMarkedForDeletion())
        .map(
            pod ->
                cluster
                    .roleOfPod(
                        pod.getMetadata().getNamespace(),
                        pod.getSpec().getServiceAccountName(),
                        Target.environment(pod))
                    .orElse("none"))
        .distinct()
        .toList();
  }

  static String roleArn(KubeObject addon) {
    return addon.at("/status/roleArn").asText();
  }

  static String roleName(KubeObject addon) {
    return roleArn(addon).replaceFirst(".*/", "");
  }

  String inlinePolicies(String role) {
    return policyNames(role).stream()
        .map(
            name ->
                URLDecoder.decode(
                    iam.getRolePolicy(r -> r.roleName(role).policyName(name)).policyDocument(),
                    UTF_8))
        .collect(joining());
  }
}
