package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.OperatorProcess;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Tinyproxy;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.process.Workspace;
import io.coraloperator.sandbox.registry.DockerRegistry;
import io.coraloperator.sandbox.registry.Registry;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Every server has a name that only a real proxy can resolve, so whatever works has passed through
 * it.
 */
@NoSharedOperator
class EgressST extends SandboxTest {
  private final Workspace workspace = sandbox.workspace();

  @Test
  void everyCallTakesTheProxyAndAWrongPasswordIsNamed() throws IOException {
    operator().kill();
    workspace.assumeInstalled("tinyproxy");
    workspace.assumeInstalled("docker-registry");
    try (var proxy = new Tinyproxy(workspace);
        var registry = new DockerRegistry(workspace, sandbox.pki(), proxy)) {
      var account = declareAccount(proxy);
      try (var _ = operatorBehind(proxy, "wrong").start()) {
        for (var cloud : List.of("AwsReady", "AzureReady", "OciReady")) {
          assertThat(awaitCondition(account, cloud, "False").getMessage())
              .as(cloud)
              .contains("The proxy " + proxy.url(), "user and password");
        }
      }

      try (var operator = operatorBehind(proxy, Tinyproxy.PASSWORD).start()) {
        var target = leaseTarget();
        var cluster = declareCluster(proxy, target, registry);
        assertThat(awaitReason(cluster, "ChartAccessDenied").getMessage())
            .contains("pullSecretRef");
        secret(
            "pull", Map.of("username", DockerRegistry.USER, "password", DockerRegistry.PASSWORD));
        awaitReady(cluster.edit("spec: {agent: {chart: {pullSecretRef: {name: pull}}}}"));
        awaitReady(account);
        var addon = declareAddon(proxy);
        awaitReady(addon);
        var credential = target.agentCredential().orElseThrow();

        addon.delete();
        cluster.delete();
        awaitGone(cluster);

        assertThat(sandbox.controlPlane().isConnected(credential)).isFalse();
        assertThat(proxy.askedFor())
            .containsExactlyInAnyOrder(
                "aws", "entra", "oci", "kube", "coral", "registry", "tokens", "charts");
        assertThat(operator.log() + operator.helmRuns() + cluster.events())
            .doesNotContain("canary");
      }
    }
  }

  private OperatorProcess operatorBehind(Tinyproxy proxy, String password) {
    return sandbox.newOperator(
        "proxied",
        Map.of(
            "HTTPS_PROXY",
            proxy.url(),
            "NO_PROXY",
            "*.corp.invalid, 192.0.2.0/24",
            "CORAL_PROXY_USERNAME",
            Tinyproxy.USER,
            "CORAL_PROXY_PASSWORD",
            password));
  }

  private KubeObject declareAccount(Tinyproxy proxy) {
    var tenant = sandbox.azure().newTenant();
    secret("aws", sandbox.aws().newAccount().secretData());
    secret("azure", Map.of("AZURE_CLIENT_SECRET", tenant.application().secret()));
    secret("oci", sandbox.oci().newTenancy().secretData());
    return applyCoral(
        "CoralAccount",
        namespace,
        "azure: " + tenant.accountSpec(),
        """
 aws: {endpoint: '%2$s', credentialsSecretRef: {namespace: %1$s, name: aws}},
 azure: {authorityHost: '%3$s', credentialsSecretRef: {namespace: %1$s, name: azure}},
 oci: {endpoint: '%4$s', credentialsSecretRef: {namespace: %1$s, name: oci}}
 """
            .formatted(
                namespace,
                proxy.publish("aws", sandbox.aws().endpoint()),
                proxy.publish("entra", sandbox.azure().authorityHost()),
                proxy.publish("oci", sandbox.oci().endpoint())));
  }

  private KubeObject declareCluster(Tinyproxy proxy, Target target, DockerRegistry registry)
      throws IOException {
    var server =
        proxy.publish("kube", target.alsoServeWithCertificateFor("kube." + Server.PROXIED_DOMAIN));
    secret(
        "kubeconfig",
        Map.of(
            "value",
            target.adminKubeconfig().replace(target.endpoint().toString(), server.toString())));
    tokenSecret("token");
    var digest = registry.push(sandbox.registry().pack(Registry.AGENT_CHART, "1.0.0", "1.0.0"));
    return applyCoral(
        "CoralCluster",
        "prod",
        "kubeconfigSecretRef: {name: kubeconfig}, agent: " + agentSpec("token"),
        "agent: {controlPlaneUrl: '%s', chart: {repository: '%s', digest: '%s'}}"
            .formatted(
                proxy.publish("coral", URI.create(sandbox.controlPlane().url())),
                registry.ociUrl(),
                digest));
  }

  private KubeObject declareAddon(Tinyproxy proxy) {
    var repository =
        sandbox
            .registry()
            .newRepository()
            .add(
                sandbox
                    .registry()
                    .pack(
                        "app",
                        "1.0.0",
                        Map.of(
                            "templates/all.yaml",
                            "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}}")));
    return applyCoral(
        "CoralAddon",
        "app",
        "clusterRef: {name: prod}, helm: {}, chart: {repository: '%s', name: app, version: 1.0.0}"
            .formatted(proxy.publish("charts", URI.create(repository.httpsUrl()))));
  }
}
