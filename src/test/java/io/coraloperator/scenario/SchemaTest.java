package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.kube.KubeObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaTest extends SandboxTest {
  private static final String ARN =
      "clusterResourceId: 'arn:aws:eks:eu-west-1:123456789012:cluster/prod'";

  private KubeObject cluster(String spec) {
    return applyCoral("CoralCluster", "prod", "suspend: true", spec);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      clusterResourceId: prod | must be an EKS cluster's ARN
      clusterResourceId: 'arn:aws:eks:eu-west-1:123:cluster/prod' | must be an EKS cluster's ARN
      clusterResourceId: /subscriptions/x/resourceGroups/g | an AKS cluster's resource id
      clusterResourceId: ocid1.nodepool.oc1.iad.aaaa | or an OKE cluster's OCID
      mode: Apply | set clusterResourceId, kubeconfigSecretRef or both
      ARN, interval: 5s | at least 10s
      ARN, interval: soon | at least 10s
      ARN, mode: DryRun | supported values
      ARN, aks: {enableWorkloadIdentity: true} | aks applies only
      kubeconfigSecretRef: {name: k}, eks: {identity: IRSA} | eks applies only
      ARN, eks: {roleName: 'arn:aws:iam::123456789012:role/x'} | not its ARN
      ARN, kubeconfigSecretRef: {name: k, namespace: other} | namespace
      ARN, agent: {controlPlaneUrl: 'http://coral.example', chart: {version: 1.0.0}} | must be an https:// URL
      ARN, agent: {controlPlaneUrl: 'https://coral.example', chart: {}} | version: Required
      ARN, agent: {controlPlaneUrl: 'https://coral.example', chart: {version: 1.x}} | one exact chart version
      ARN, agent: {controlPlaneUrl: 'https://coral.example', chart: {version: 1.0.0, name: ../x}} | with no path
      ARN, agent: {controlPlaneUrl: 'https://coral.example', chart: {version: 1.0.0, repository: /etc}} | oci:// or https://
      """)
  void refusesAtApply(String spec, String sentence) {
    assertThatThrownBy(() -> cluster(spec.replace("ARN,", ARN + ",")))
        .hasMessageContaining(sentence);
  }

  @Test
  void theIdCannotChange() {
    var cluster = cluster(ARN);

    assertThatThrownBy(() -> cluster.edit("spec: {%s}".formatted(ARN.replace("prod", "test"))))
        .hasMessageContaining("cannot change");
    assertThatThrownBy(
            () -> cluster.edit("spec: {clusterResourceId: null, kubeconfigSecretRef: {name: k}}"))
        .hasMessageContaining("cannot change");
  }

  @Test
  void anAwsEndpointIsPlainHttpOnlyOnLoopback() {
    // With its Secret missing, the operator signs in nowhere.
    var account =
        "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: a}, spec: {aws: {endpoint: '%s', credentialsSecretRef: {namespace: default, name: missing}}}}";

    assertThatThrownBy(() -> apply(account.formatted("http://127.0.0.1.example")))
        .hasMessageContaining("only on loopback");
    assertThat(apply(account.formatted("http://127.0.0.1:4566")).exists()).isTrue();
  }

  @Test
  void whatAdoptionDecidesHasNoDefault() {
    var spec =
        cluster(
                ARN
                    + ", eks: {}, agent: {controlPlaneUrl: 'https://coral.example', chart: {version: 1.0.0}}")
            .at("/spec");

    assertThat(spec.at("/agent/lowerMinimums").isMissingNode()).isTrue();
    assertThat(spec.at("/eks/identity").isMissingNode()).isTrue();
    assertThat(spec.at("/agent/chart/repository").asText())
        .isEqualTo("oci://ghcr.io/getzoorik/charts");
    assertThat(spec.at("/accountRef/name").asText()).isEqualTo("default");
  }
}
