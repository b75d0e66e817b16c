package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.kube.KubeObject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** spec.helm on EKS, with an existing role. */
class EksChartTest extends AddonTest {
  private String allowedRole(String name) {
    createRole(
        name,
        Json.parse(
            """
      {"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Principal": {"Service": "pods.eks.amazonaws.com"}, "Action": ["sts:AssumeRole", "sts:TagSession"]},
        {"Effect": "Allow", "Principal": {"Federated": "%s"}, "Action": "sts:AssumeRoleWithWebIdentity"}]}
      """
                .formatted(cluster.oidcProviderArn())));
    return arnOf(name);
  }

  @Test
  void podsFollowTheRoleAndItsWayInAndNoRoleIsWrittenTo() {
    cluster.addOidcProvider();
    var first = allowedRole("allowed-first");
    var second = allowedRole("allowed-second");
    var mark = traffic.mark();
    var app =
        addon("app", PlainChart.spec(sandbox) + ", mode: Plan, role: {arn: '%s'}".formatted(first));
    awaitReason(app, "ChangesPending");
    assertThat(plan(app))
        .contains(
            "Create Pod Identity association of kube-system/app on prod",
            "Install Helm release kube-system/app");

    assertPodsHave(app.edit("spec: {mode: Apply}"), first);
    var pods = podNames();
    assertPodsHave(app.edit("spec: {role: {arn: '%s'}}".formatted(second)), second);
    assertThat(podNames())
        .as("a pod keeps the session that it has")
        .doesNotContainAnyElementsOf(pods);
    assertPodsHave(app.edit("spec: {role: {identity: IRSA}}"), second);
    assertThat(associations("kube-system")).isEmpty();
    assertPodsHave(app.edit("spec: {values: {image: 'app:2'}}"), second);
    assertPodsHave(app.edit("spec: {role: {identity: PodIdentity}}"), second);

    ready(app.editStatus("status: null").edit("spec: {role: null}"));
    aws.lags().waitOut();
    assertThat(rolesOfPods("app")).containsExactly("none");
    assertThat(associations("kube-system")).isEmpty();
    assertThat(roleArn(app)).isEmpty();
    assertSettled(app);

    ready(app.edit("spec: {role: {arn: '%s'}}".formatted(first)));
    remove(app);
    assertThat(associations("kube-system")).isEmpty();
    assertThat(awsWrites(mark))
        .allMatch(operation -> operation.matches(".*(PodIdentityAssociation|Addon)"));
  }

  @Test
  void aRoleThatTheAccountDoesNotAllowIsRefusedInTheSpecAndInValues() {
    var mark = traffic.mark();
    var app =
        addon("app", PlainChart.spec(sandbox) + ", role: {arn: '%s'}".formatted(arnOf("admin")));
    assertStalled(app, "RoleNotAllowed", "spec.role.arn");

    app.edit(
        "spec: {role: null, values: {annotations: {eks.amazonaws.com/role-arn: '%s'}}}"
            .formatted(arnOf("admin")));
    assertStalled(app, "RoleNotAllowed", "A Helm value");
    assertThat(writesSince(mark)).isEmpty();
  }

  @Test
  void severalChartsShareAClusterButNeverARelease() {
    var chart = PlainChart.spec(sandbox);
    var dns = ready(service("dns", "externalDns: {}"));
    var one = ready(addon("one", chart));
    var two = ready(addon("two", chart + ", release: {namespace: elsewhere}"));
    assertStalled(addon("copy", chart), "AlreadyClaimed", "kube-system/app");
    var thief =
        addon(
            "thief",
            "helm: {}, adopt: true, chart: {repository: '%s', name: external-dns, version: 1.21.1}"
                .formatted(sandbox.registry().services().httpsUrl()));
    assertStalled(thief, "AlreadyClaimed", "external-dns");
    assertStalled(
        addon(
            "agent",
            "helm: {}, chart: {repository: '%s', name: coral-agent, version: 1.0.0}"
                .formatted(sandbox.registry().shared().ociUrl())),
        "InvalidSpec",
        "spec.agent");

    remove(thief);
    remove(two);

    assertSettled(dns, one);
    assertThat(target.object("apps/v1", "Deployment", "elsewhere", "app").exists()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    helm: {}, chart: {name: app}                                                                         | helm needs chart.repository
    helm: {}, chart: {repository: 'oci://r', name: My_App, version: 1.0.0}                               | set release.name
    helm: {}, chart: {repository: 'oci://r', name: app, version: 1.0.0}, pods: {priorityClassName: x}    | in place of pods
    helm: {}, chart: {repository: 'oci://r', name: app, version: 1.0.0}, role: {identity: IRSA}          | existing identity
    helm: {}, chart: {repository: 'oci://r', name: app, version: 1.0.0}, role: {managedIdentity: reader} | resource id
    """)
  void aMistakeIsRefusedAtApply(String spec, String message) {
    assertThatThrownBy(() -> addon("app", spec)).hasMessageContaining(message);
  }

  private void assertPodsHave(KubeObject app, String role) {
    ready(app);
    aws.lags().waitOut();
    assertThat(rolesOfPods("app")).containsExactly(role);
    assertThat(roleArn(app)).isEqualTo(role);
    assertSettled(app);
  }

  private List<String> podNames() {
    return target.client().pods().inNamespace("kube-system").list().getItems().stream()
        .map(pod -> pod.getMetadata().getName())
        .toList();
  }

  @Test
  void anAnnotationThatWasThereBeforeStays() {
    cluster.addOidcProvider();
    var role = allowedRole("allowed-first");
    var account =
        target.apply(
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: theirs, namespace: kube-system, annotations: {eks.amazonaws.com/role-arn: '%s'}}}"
                .formatted(role));

    remove(
        ready(
            addon(
                "app",
                PlainChart.spec(sandbox)
                    + ", release: {serviceAccount: theirs}, role: {arn: '%s'}".formatted(role))));

    assertThat(account.at("/metadata/annotations").propertyStream().map(Map.Entry::getKey))
        .containsExactly("eks.amazonaws.com/role-arn");
  }
}
