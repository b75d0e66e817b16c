package io.coraloperator.sandbox.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.aws.EksCluster;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.scenario.VendorModule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** make test-live, with a simulated EKS cluster in place of the user's. */
@NoSharedOperator
class LiveTrialST extends SandboxTest {
  private final Target target = leaseTarget();
  private final AwsAccount aws = sandbox.aws().newAccount();
  private final EksCluster cluster = aws.addCluster("scratch", target);
  private final String arn = cluster.arn();
  private final String token = sandbox.controlPlane().issueToken();
  private final List<String> printed = new ArrayList<>();

  @Test
  void itOnlyPlansWithoutConsentAndLeavesNothingWithIt() {
    operator().kill();
    var mark = traffic.mark();
    var refused = run("yes");
    assertThat(refused.passed()).isFalse();
    assertThat(refused.toString()).contains("CORAL_LIVE_CONSENT=" + arn);
    assertThat(String.join("\n", printed)).contains("Create IAM role zoorik-agent-scratch");
    assertThat(writesSince(mark)).isEmpty();
    management().server().wipe();

    var report = run(arn);

    assertThat(report.passed()).as(report.toString()).isTrue();
    assertThat(report.toString())
        .contains("| Drift |", "| Disconnect |", "DriftRepaired")
        .doesNotContain(token, aws.user().secretAccessKey(), target.adminToken());
    assertThat(sandbox.controlPlane().isRedeemed(token)).isTrue();
    assertThat(aws.iam().listRoles().roles()).isEmpty();
    assertThat(target.helm("list", "--all-namespaces", "--short")).isBlank();
  }

  @Test
  void aClusterWithAnAgentIsRefusedUnlessItIsToBeCleanedUp() {
    operator().kill();
    try (var _ = sandbox.newOperator("interrupted", aws.secretData()).start()) {
      var settings = LiveSettings.from(environment(arn));
      management().createNamespace("live-test");
      management().apply("live-test", Child.read(settings.manifests().orElseThrow()));
      management()
          .secret(
              "live-test",
              "live-test",
              Map.of("kubeconfig", target.adminKubeconfig(), "token", token));
      awaitReady(
          management()
              .apply("live-test", settings.manifest("live-test").replace("\"Plan\"", "\"Apply\""))
              .getFirst());
    }
    management().server().wipe();
    assertThat(run(arn).toString()).contains("CORAL_LIVE_CLEAN_UP=true");
    assertThat(aws.iam().listRoles().roles()).isNotEmpty();

    var environment = environment(arn);
    environment.put("CORAL_LIVE_CLEAN_UP", "true");
    var report = run(environment);

    assertThat(report.passed()).as(report.toString()).isTrue();
    assertThat(aws.iam().listRoles().roles()).isEmpty();
    assertThat(target.helm("list", "--all-namespaces", "--short")).isBlank();
  }

  @Test
  void anIdentityThatItDidNotMakeKeepsItsRights() {
    operator().kill();
    new VendorModule(cluster).apply("zoorik-agent-scratch", false, true);
    var mark = traffic.mark();

    var report = run(arn);

    assertThat(writesSince(mark)).isEmpty();
    assertThat(report.passed()).isFalse();
    assertThat(report.toString()).contains("cloud identity that this test did not make");
  }

  @Test
  void whatIsMissingIsNamed() {
    assertThatThrownBy(() -> LiveSettings.from(Map.of("CORAL_LIVE_CHART_VERSION", "1.0.0")))
        .hasMessageContaining(
            "CORAL_LIVE_KUBECONFIG, CORAL_LIVE_CONTROL_PLANE_URL, CORAL_LIVE_TOKEN_FILE");
  }

  private Report run(String consent) {
    return run(environment(consent));
  }

  private Report run(Map<String, String> environment) {
    return new LiveTrial(LiveSettings.from(environment), sandbox, printed::add).run();
  }

  private Map<String, String> environment(String consent) {
    var workspace = sandbox.workspace();
    var environment = new HashMap<>(aws.secretData());
    environment.putAll(
        Map.of(
            "CORAL_LIVE_KUBECONFIG",
            workspace.write("live/kubeconfig", target.adminKubeconfig()).toString(),
            "CORAL_LIVE_CLUSTER_ID",
            arn,
            "CORAL_LIVE_MANIFESTS",
            workspace
                .write(
                    "live/account.yaml",
                    "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: default}, spec: {allowedNamespaces: [live-test], aws: {endpoint: '%s'}}}"
                        .formatted(sandbox.aws().endpoint()))
                .toString(),
            "CORAL_LIVE_CONTROL_PLANE_URL",
            sandbox.controlPlane().url(),
            "CORAL_LIVE_CHART_VERSION",
            "1.0.0",
            "CORAL_LIVE_CHART_REPOSITORY",
            sandbox.registry().shared().ociUrl(),
            "CORAL_LIVE_TOKEN_FILE",
            workspace.write("live/token", token).toString(),
            "CORAL_LIVE_CONSENT",
            consent));
    return environment;
  }
}
