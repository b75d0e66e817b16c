package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.scenario.rights.Rights;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The agent's life on EKS, within the rights that deploy/rights asks for. */
class EksRightsTest extends EksSandboxTest {
  @Test
  void inTheCloudAndInTheCluster() {
    var start = traffic.mark();
    secret("kubeconfig", Map.of("value", target.shippedRoleKubeconfig()));

    var resource = connect("kubeconfigSecretRef: {name: kubeconfig}");
    awaitReady(resource.edit("spec: {agent: {chart: {version: 1.1.0}}}"));
    addLoweredGroup();
    disconnect(resource);

    Rights.assertEnough(traffic, start, "aws", "cluster", "agent");
    assertThat(traffic.since(start, target::received))
        .noneMatch(exchange -> exchange.status() == 403);
  }
}
