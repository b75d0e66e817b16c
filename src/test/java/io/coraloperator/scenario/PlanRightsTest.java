package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.scenario.rights.Rights;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Plan mode with the read-only rights of deploy/rights, in the cloud and in the cluster. */
@SmallChart
class PlanRightsTest extends EksSandboxTest {
  @Test
  void aFirstInstallAndAnUpgradeArePlannedByAReader() {
    target.apply(Child.read(Path.of("deploy/rights/target/plan.yaml")));
    target.kubectl(
        "create",
        "clusterrolebinding",
        "reader",
        "--clusterrole=coral-operator-plan",
        "--user=reader");
    secret(
        "reader",
        Map.of(
            "value",
            target.kubeconfig(
                "token: " + target.issueToken(new ClusterHost.Principal("reader", false)))));
    var mark = traffic.mark();
    var resource = declare("mode: Plan, kubeconfigSecretRef: {name: reader}");
    awaitReason(resource, "ChangesPending");
    assertThat(plan(resource))
        .contains("Create IAM role " + ROLE, "Install Helm release default/coral-agent");
    Rights.assertEnough(traffic, mark, "aws", "plan");
    awaitReady(resource.edit("spec: {mode: Apply, kubeconfigSecretRef: null}"));
    mark = traffic.mark();

    resource.edit(
        "spec: {mode: Plan, kubeconfigSecretRef: {name: reader}, agent: {values: {clusterName: other}}}");

    awaitReason(resource, "ChangesPending");
    assertThat(plan(resource)).containsExactly("Upgrade Helm release default/coral-agent");
    Rights.assertEnough(traffic, mark, "aws", "plan");
  }
}
