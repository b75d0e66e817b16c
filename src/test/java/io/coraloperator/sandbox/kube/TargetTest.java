package io.coraloperator.sandbox.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.ClusterHost.Principal;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.registry.Registry;
import io.fabric8.kubernetes.api.model.EnvVar;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The target clusters behave as the other tests assume. */
class TargetTest extends SandboxTest {
  private final Target target = leaseTarget();

  @Test
  void theFrontAuthenticatesAndRecords() {
    var mark = traffic.mark();
    kubectl(target.clientCertificateKubeconfig(), "create", "configmap", "note");

    assertThat(writesSince(mark))
        .containsExactly(
            new Call("kubernetes", "POST configmaps", target.name(), "default/", true));
    assertThatThrownBy(() -> kubectl(target.kubeconfig("token: wrong"), "get", "configmaps"))
        .hasMessageContaining("logged in");
    var visitor = target.issueToken(new Principal("visitor", false));
    assertThatThrownBy(() -> kubectl(target.kubeconfig("token: " + visitor), "get", "configmaps"))
        .hasMessageContaining("User \"visitor\" cannot list");
    target.shutDown();
    assertThatThrownBy(() -> kubectl(target.adminKubeconfig(), "get", "configmaps"))
        .hasMessageContaining("refused");
  }

  @Test
  void theAgentEnrolsAndOutlivesABrokenUpgrade() {
    target.injectEnv(account -> Map.of("ACCOUNT", account.name()));
    var token = sandbox.controlPlane().issueToken();
    install("1.0.0", token);
    await("the rollout", () -> target.agentDeployment().at("/status/readyReplicas").asInt() == 1);

    var pod = target.agentPods().getFirst();
    assertThat(pod.getSpec().getContainers().getFirst().getEnv())
        .contains(new EnvVar("ACCOUNT", "zoorik-agent", null));
    assertThat(target.agentCredential()).get().matches(sandbox.controlPlane()::isConnected);
    var tls = target.object("v1", "Secret", "zoorik-agent", "zoorik-agent-webhook-tls");
    await("the run-time writes", () -> tls.at("/data").has("tls.crt"));

    install(Registry.BROKEN_VERSION, token);
    awaitReason(target.agentDeployment(), "ProgressDeadlineExceeded");
    assertThat(target.agentPods()).hasSize(2).contains(pod);

    target.helm("uninstall", "coral-agent");
    awaitGone(target.object("v1", "Namespace", "", "zoorik-agent"));
  }

  @Test
  void anAgentWithABadTokenNeverBecomesReady() {
    install("1.1.0", "zoorik_v1_unknown");

    await("the crash", () -> target.agentPods().toString().contains(Agent.CRASHING));
    assertThat(target.agentCredential()).isEmpty();
  }

  @Test
  void aNewLeaseStartsEmpty() {
    install("1.0.0", sandbox.controlPlane().issueToken());
    target.object("v1", "Namespace", "", "default").annotate("left", "behind");
    target.close();

    // The pool hands out its servers in turn.
    for (int lease = 0; lease < 2; lease++) {
      try (var next = leaseTarget()) {
        assertThat(next.kubectl("get", "namespaces,crds,secrets,pods", "-A", "-o=yaml"))
            .doesNotContain("zoorik", "coral", "behind");
        assertThat(next.endpoint().getHost()).isNotEqualTo(target.endpoint().getHost());
      }
    }
  }

  @Test
  void aPrivateRepositoryAsksForALogin() {
    var repository = sandbox.registry().newRepository().requireLogin("reader", "secret");

    for (var source :
        List.of(
            List.of(repository.ociUrl() + "/coral-agent", "--version=1.1.0"),
            List.of("coral-agent", "--repo=" + repository.httpsUrl()))) {
      assertThatThrownBy(() -> target.helm("show", "chart", source.get(0), source.get(1)))
          .hasMessageContaining("failed");
      assertThat(
              target.helm(
                  "show",
                  "chart",
                  source.get(0),
                  source.get(1),
                  "--username=reader",
                  "--password=secret"))
          .contains("name: coral-agent");
    }
  }

  /** Through the front, so that it carries helm's watches too. */
  private void install(String version, String token) {
    run(
        target.adminKubeconfig(),
        List.of(
            "helm",
            "upgrade",
            "--install",
            "--force-conflicts",
            "coral-agent",
            sandbox.registry().shared().ociUrl() + "/coral-agent",
            "--version=" + version,
            "--set=controlPlaneUrl=" + sandbox.controlPlane().url(),
            "--set=connectToken.value=" + token));
  }

  private void kubectl(String kubeconfig, String... arguments) {
    run(kubeconfig, Stream.concat(Stream.of("kubectl"), Stream.of(arguments)).toList());
  }

  private void run(String kubeconfig, List<String> command) {
    var workspace = sandbox.workspace();
    workspace.run(workspace.write(namespace + ".kubeconfig", kubeconfig), command);
  }
}
