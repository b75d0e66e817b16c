package io.coraloperator.scenario.nodepool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.Quick;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.kube.KubeObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Quick
class NodePoolSchemaTest extends SandboxTest {
  private KubeObject pool(String spec) {
    return applyCoral("CoralNodePool", "blue", "clusterRef: {name: prod}, suspend: true", spec);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      name: blue | set size, or both
      name: blue, autoscaling: {maximum: 3} | set size, or both
      name: blue, autoscaling: {minimum: 4, maximum: 3} | cannot be above
      name: blue, size: 5, autoscaling: {maximum: 3} | each defaults to size
      name: a/b, size: 1 | at most 63 letters
      name: thirteenchars, size: 1, aks: {} | at most 12 for Linux
      name: windows, size: 1, aks: {osType: Windows} | 6 for Windows
      name: win, size: 1, aks: {osType: Windows, mode: System} | must be Linux
      name: blue, size: 0, aks: {mode: System} | at least one node
      name: blue, size: 1, aks: {spotMaxPrice: 0.5} | only when priority is Spot
      name: blue, size: 1, maxSurge: 2, aks: {priority: Spot} | no maxSurge on a Spot pool
      name: blue, size: 1, aks: {}, eks: {} | only the block of the cluster's own cloud
      name: blue, size: 1, maxSurge: 0 | maxSurge must be
      name: blue, size: 1, maxSurge: half | maxSurge must be
      name: blue, size: 1, kubernetesVersion: latest | such as 1.34
      name: blue, size: 1, kubernetesVersion: 1.34.3, eks: {} | except on EKS
      name: blue, size: 1, zones: [eu-west-1a], eks: {} | the subnets decide the zones
      name: blue, size: 1, machineType: a, eks: {instanceTypes: [b]} | not both
      name: blue, size: 1, diskSizeGiB: 50, eks: {launchTemplate: {name: t}} | set the disk in the template
      name: blue, size: 1, eks: {launchTemplate: {version: 2}} | by id or by name
      name: blue, size: 1, eks: {nodeRoleArn: nodes} | must be an IAM role's ARN
      name: blue, size: 1, taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}] | same key and effect
      """)
  void refusesAtApply(String spec, String sentence) {
    assertThatThrownBy(() -> pool(spec)).hasMessageContaining(sentence);
  }

  @Test
  void theNameIsFixedButTheClusterIsNot() {
    var pool = pool("name: blue, size: 1, maxSurge: 2");
    assertThatThrownBy(() -> pool.edit("spec: {name: green}"))
        .hasMessageContaining("name cannot change");
    assertThat(pool.edit("spec: {clusterRef: {name: renamed}}").at("/spec/deletionPolicy").asText())
        .isEqualTo("Orphan");
  }

  @Test
  void theHelpSaysThatDeleteAlsoDeletesAnAdoptedPool() {
    assertThat(management().kubectl("explain", "coralnodepool.spec.deletionPolicy"))
        .containsIgnoringWhitespaces("deletes the pool", "made the pool or adopted it");
  }
}
