package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.kube.Target;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The operator's own chart, installed by real helm on a real API server. */
class OperatorChartTest extends SandboxTest {
  private final Target cluster = leaseTarget();

  @Test
  @EndToEnd
  @NoSharedOperator
  void runsRestrictedWithItsOwnIdentityAndCa() {
    cluster.apply(
        """
        apiVersion: v1
        kind: Namespace
        metadata: {name: ops, labels: {pod-security.kubernetes.io/enforce: restricted}}
        """);
    cluster.injectEnv(account -> Map.of("ROLE", account.annotations().get("role")));

    cluster.helm(
        "install",
        "operator",
        "helm",
        "--namespace=ops",
        "--wait",
        "--timeout=60s",
        "--set=serviceAccount.annotations.role=mine,podLabels.team=platform",
        "--set=privateCa.configMap=roots,nodeSelector.pool=system");

    var pod = cluster.client().pods().inNamespace("ops").list().getItems().getFirst();
    assertThat(pod.getMetadata().getLabels()).containsEntry("team", "platform");
    assertThat(pod.getSpec().getNodeSelector()).containsEntry("pool", "system");
    assertThat(Target.environment(pod))
        .containsEntry("ROLE", "mine")
        .containsEntry("CORAL_LEADER_ELECTION", "true")
        .containsEntry("CORAL_LEASE_NAMESPACE", "ops")
        .containsKey("CORAL_CA_FILE");
  }

  @Test
  void upgradesItsCrdsAndNeverDeletesThem() {
    cluster.helm("install", "operator", "helm");
    var crd =
        cluster.object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "",
            "coralclusters.coral-operator.io");
    crd.edit("spec: {names: {categories: [outdated]}}");

    cluster.helm("upgrade", "operator", "helm", "--force-conflicts");
    cluster.helm("uninstall", "operator");

    assertThat(crd.at("/spec/names/categories/0").asText()).isEqualTo("coral");
    assertThat(crd.at("/metadata/deletionTimestamp").isMissingNode()).isTrue();
  }

  @Test
  void severalReplicasAreSpreadAndGuardedAndThePodTakesAPolicyAProxyAndVolumes() {
    var values =
        sandbox
            .workspace()
            .write(
                "operator-values.yaml",
                """
 replicaCount: 2
 crds: {install: false}
 networkPolicy: {enabled: true}
 proxy: {url: 'http://proxy:3128', noProxy: [a, b], credentialsSecret: proxy}
 extraVolumes: [{name: extra, emptyDir: {}}]
 extraVolumeMounts: [{name: extra, mountPath: /extra}]
 """);

    cluster.helm("install", "operator", "helm", "--values=" + values);

    var pod =
        cluster
            .object("apps/v1", "Deployment", "default", "coral-operator")
            .at("/spec/template/spec");
    assertThat(pod.findValuesAsText("topologyKey")).contains("kubernetes.io/hostname");
    assertThat(pod.findValuesAsText("mountPath")).containsExactly("/tmp", "/extra");
    assertThat(pod.at("/containers/0/env").findValuesAsText("name"))
        .contains("HTTPS_PROXY", "NO_PROXY", "CORAL_PROXY_PASSWORD");
    assertThat(
            cluster
                .object("policy/v1", "PodDisruptionBudget", "default", "coral-operator")
                .at("/spec/maxUnavailable")
                .asInt())
        .isOne();
    assertThat(
            cluster
                .object("networking.k8s.io/v1", "NetworkPolicy", "default", "coral-operator")
                .at("/spec/egress")
                .findValuesAsText("port"))
        .contains("53", "443");
  }

  @Test
  void refusesAnUnknownValue() {
    assertThatThrownBy(() -> cluster.helm("template", "helm", "--set=replicas=2"))
        .hasMessageContaining("'replicas' not allowed");
  }

  @Test
  void editorsCannotChangeAccounts() {
    management()
        .kubectl(
            "create",
            "clusterrolebinding",
            "dev",
            "--clusterrole=coral-operator-edit",
            "--user=dev");

    await("the binding", () -> may("dev", "create", "coralclusters"));
    assertThat(may("dev", "patch", "coralaccounts")).isFalse();
  }

  @Test
  void withChosenNamespacesTheOperatorMayDoElsewhereOnlyWhatDeletionsNeed() {
    cluster.kubectl("create", "namespace", "fleet");
    cluster.helm(
        "install",
        "operator",
        "helm",
        "--namespace=ops",
        "--create-namespace",
        "--set=watchNamespaces={fleet}");
    var kinds =
        Stream.of("coralaccounts", "coraladdons", "coralclusters", "coralnodepools")
            .map(kind -> kind + ".coral-operator.io")
            .toList();
    var everywhere =
        new ArrayList<>(
            List.of(
                "namespaces [] [] [get list watch]",
                "coralrollouts.coral-operator.io [] [] [get list watch]",
                "coralrollouts.coral-operator.io/status [] [] [patch]"));
    for (var kind : kinds) {
      everywhere.add(kind + " [] [] [get list watch patch]");
      everywhere.add(kind + "/status [] [] [patch]");
      everywhere.add(
          "customresourcedefinitions.apiextensions.k8s.io [] [%s] [get list watch]"
              .formatted(kind));
    }

    await("the rights", () -> rightsIn("elsewhere").containsAll(everywhere));
    assertThat(rightsIn("elsewhere")).containsExactlyInAnyOrderElementsOf(everywhere);
    assertThat(rightsIn("default"))
        .filteredOn(right -> !everywhere.contains(right))
        .containsExactly("events [] [] [create]");
    assertThat(rightsIn("fleet"))
        .filteredOn(right -> !everywhere.contains(right))
        .containsExactlyInAnyOrder(
            "events [] [] [create]",
            "coralplans.coral-operator.io [] [] [get list watch patch delete]",
            "coralplans.coral-operator.io/status [] [] [patch]",
            "secrets [] [] [get list watch]",
            "configmaps [] [] [get list watch]",
            "leases.coordination.k8s.io [] [] [create]",
            "leases.coordination.k8s.io [] [coral-operator-removals] [get patch]");
  }

  /** What the API server lets the operator do there, beyond what any service account may. */
  private List<String> rightsIn(String where) {
    var common = rightsOf("nobody", where);
    return rightsOf("coral-operator", where).stream().filter(it -> !common.contains(it)).toList();
  }

  private List<String> rightsOf(String account, String where) {
    return cluster
        .kubectl(
            "auth",
            "can-i",
            "--list",
            "--namespace=" + where,
            "--as=system:serviceaccount:ops:" + account)
        .lines()
        .map(line -> line.strip().replaceAll(" +", " "))
        .toList();
  }

  @Test
  void theOperatorCanNeitherCreateNorDeleteItsKinds() {
    var operator = "system:serviceaccount:coral-system:coral-operator";

    assertThat(may(operator, "patch", "coralclusters")).isTrue();
    assertThat(may(operator, "delete", "coralclusters")).isFalse();
    assertThat(may(operator, "create", "coralaccounts")).isFalse();
    assertThat(may(operator, "delete", "coralaccounts")).isFalse();
  }

  private static boolean may(String user, String verb, String resource) {
    var review =
        new SubjectAccessReviewBuilder()
            .withNewSpec()
            .withUser(user)
            .withNewResourceAttributes()
            .withGroup("coral-operator.io")
            .withResource(resource)
            .withVerb(verb)
            .endResourceAttributes()
            .endSpec()
            .build();
    return management()
        .client()
        .authorization()
        .v1()
        .subjectAccessReview()
        .create(review)
        .getStatus()
        .getAllowed();
  }
}
