package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.TunnelProxy;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.process.Child;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** API servers behind the CONNECT proxy that an account names. */
@SmallChart
class ProxyTest extends EksSandboxTest {
  private TunnelProxy proxy;

  @BeforeEach
  void nameTheProxy() throws IOException {
    proxy = new TunnelProxy();
    account.edit("spec: {apiServerProxy: '%s'}".formatted(proxy.url()));
  }

  @AfterEach
  void closeTheProxy() throws IOException {
    proxy.close();
  }

  @Test
  void theOperatorAndHelmReachAServerThatOnlyTheProxyCan() {
    // Nothing listens at this address, so a direct call by either would fail.
    var hidden =
        URI.create("https://%s:%d".formatted(target.endpoint().getHost(), Child.freePort()));
    secret(
        "kubeconfig",
        Map.of(
            "value",
            target.adminKubeconfig().replace(target.endpoint().toString(), hidden.toString())));
    var resource = declareWithoutId();
    await(
        "the proxy to be blamed",
        () -> resource.status().toString().contains("through the proxy " + proxy.url()));

    proxy.route(hidden, target.endpoint());
    awaitReady(resource);
    assertThat(target.agentCredential()).isPresent();
  }

  @Test
  void theOperatorAndHelmGiveTheProxyItsPassword() {
    var password = "canary:@/ %pass";
    proxy.route(target.endpoint(), target.endpoint());
    proxy.requireLogin("ops", password);
    kubeconfigSecret("kubeconfig", target);
    var resource = declareWithoutId();
    assertThat(awaitReason(resource, "ClusterUnreachable").getMessage()).contains("407");
    var mark = traffic.mark();

    secret("proxy", Map.of("username", "ops", "password", password));
    account.edit(
        "spec: {apiServerProxySecretRef: {namespace: %s, name: proxy}}".formatted(namespace));

    awaitReady(resource);
    assertThat(traffic.since(mark, target::received))
        .noneMatch(call -> call.request().header("Proxy-Authorization").isPresent());
    assertThat(operator().log() + operator().helmRuns() + resource.get()).doesNotContain("canary");
  }

  @Test
  void anAccountLendsItsProxyOnlyToWhatItAllows() {
    kubeconfigSecret("kubeconfig", target);
    account.edit("spec: {allowedClusters: [other]}");
    var resource = declareWithoutId().edit("spec: {mode: Plan}");
    awaitCondition(resource, "ClusterReachable", "True");

    account.edit("spec: {allowedClusters: []}");
    awaitReason(resource, "ClusterUnreachable");

    account.edit("spec: {allowedNamespaces: []}");
    awaitCondition(resource, "ClusterReachable", "True");
  }

  @Test
  void onlyAProxyThatTriesTheServerShowsThatAClusterIsGone() {
    var confirming = "Asking again in a minute";
    proxy.route(target.endpoint(), target.endpoint());
    var resource = connect("");

    proxy.forbidAll();
    cluster.delete();
    resource.delete();
    await("the first not-found", () -> resource.at("/status/disconnect").has("notFoundSince"));
    reconcile(resource);
    assertThat(resource.status().toString()).doesNotContain(confirming);

    proxy.route(target.endpoint(), target.endpoint());
    reconcile(resource);
    await(
        "the cluster to be taken for gone",
        () -> resource.status().toString().contains(confirming));
  }

  @Test
  void aProxyThatCannotBeUsedIsRefusedAtApply() {
    for (var url :
        List.of(
            "proxy:3128",
            "http://proxy",
            "http://proxy:99999",
            "http://me:pw@proxy:3128",
            "socks5://proxy:1080")) {
      assertThatThrownBy(() -> account.edit("spec: {apiServerProxy: '%s'}".formatted(url)))
          .hasMessageContaining("must look like http://proxy.example.com:3128");
    }
  }

  private KubeObject declareWithoutId() {
    return apply(
        """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralCluster
        metadata: {name: prod}
        spec: {accountRef: {name: %s}, kubeconfigSecretRef: {name: kubeconfig}, agent: %s}
        """
            .formatted(namespace, agentSpec("token")));
  }
}
