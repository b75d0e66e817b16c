package io.coraloperator.scenario;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.kube.Target;
import io.coraloperator.sandbox.oci.OkeCluster;
import io.coraloperator.sandbox.oci.Tenancy;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a tenancy, its CoralAccount, and an OKE cluster that is not yet declared. */
abstract class OkeSandboxTest extends SandboxTest {
  protected Tenancy tenancy;
  protected Target target;
  protected OkeCluster oke;
  protected KubeObject account;

  @BeforeEach
  final void openTenancy() {
    tenancy = sandbox.oci().newTenancy();
    tenancy.addTagNamespace("oke", "role", "pool", "cluster_autoscaler");
    tenancy.workTakes(Duration.ofSeconds(2));
    oke = tenancy.addCluster(host());
    secret("oci", tenancy.secretData());
    account =
        apply(
            """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralAccount
        metadata: {name: default}
        spec:
          allowedNamespaces: [%1$s]
          tags: {team: platform}
          oci:
            credentialsSecretRef: {namespace: %1$s, name: oci}
            endpoint: %2$s
        """
                .formatted(namespace, sandbox.oci().endpoint()));
    // Its own call to the cloud is then over before a test counts or disturbs any.
    awaitReady(account);
  }

  /** A class that never looks inside the cluster gives a light one, and has no target. */
  protected ClusterHost host() {
    target = leaseTarget();
    return target;
  }

  /** Applies the CoralCluster "prod", with these further lines of its spec. */
  protected KubeObject applyCluster(String... more) {
    return apply(
        """
        apiVersion: coral-operator.io/v1alpha1
        kind: CoralCluster
        metadata: {name: prod}
        spec:
          clusterResourceId: %s
        %s"""
            .formatted(oke.id(), String.join("\n", more).indent(2)));
  }

  /**
   * Applies a CoralNodePool of the cluster "prod", with these further fields of its spec and of
   * spec.oke.
   */
  protected KubeObject applyPool(String name, String spec, String okeSpec) {
    return apply(
        """
      apiVersion: coral-operator.io/v1alpha1
      kind: CoralNodePool
      metadata: {name: %1$s}
      spec: {
        clusterRef: {name: prod}, name: %1$s, machineType: VM.Standard.E5.Flex, zones: ['Uocm:US-ASHBURN-AD-1'], %2$s,
        oke: {imageId: ocid1.image.oc1.iad.one, subnetId: ocid1.subnet.oc1.iad.nodes, podSubnetIds: [ocid1.subnet.oc1.iad.pods], ocpus: 2, %3$s}}
      """
            .formatted(name, spec, okeSpec));
  }

  protected Predicate<Call> oci(String operation) {
    return call -> call.is("oci", operation) && call.scope().equals(tenancy.id());
  }

  protected List<String> ociCalls(Traffic.Mark mark) {
    return traffic.calls(mark).stream()
        .filter(call -> call.scope().equals(tenancy.id()))
        .map(Call::operation)
        .toList();
  }
}
