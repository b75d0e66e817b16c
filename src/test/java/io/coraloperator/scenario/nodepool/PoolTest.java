package io.coraloperator.scenario.nodepool;

import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.KubeObject;
import java.util.Arrays;
import java.util.List;

/** A cluster in a simulated cloud, its CoralAccount, and manifests for it. */
abstract class PoolTest extends SandboxTest {
  static final String RECORD = "coral-operator-declared";

  Rig rig;
  KubeObject cluster;

  /** With a CoralCluster, prod, that has no agent. */
  void open(Rig.Cloud cloud) {
    openAccount(cloud);
    cluster = declareCluster("prod");
    awaitReady(cluster);
  }

  void openAccount(Rig.Cloud cloud) {
    rig = cloud.open(sandbox, leaseTarget());
    secret("cloud", rig.credentials());
    var account =
        apply(
            "{apiVersion: coral-operator.io/v1alpha1, kind: CoralAccount, metadata: {name: %1$s}, spec: {allowedNamespaces: [%1$s], tags: {team: platform}, %2$s}}"
                .formatted(
                    namespace,
                    rig.accountSpec("{namespace: %s, name: cloud}".formatted(namespace))));
    // Its own call to the cloud is then over before a test counts or disturbs any.
    awaitReady(account);
  }

  KubeObject declareCluster(String name) {
    return applyCoral(
        "CoralCluster",
        name,
        "clusterResourceId: '%s', accountRef: {name: %s}".formatted(rig.clusterId(), namespace));
  }

  void connectCoral() {
    tokenSecret("token");
    awaitReady(cluster.edit("spec: {agent: %s}".formatted(agentSpec("token"))));
  }

  KubeObject declare(String pool, String spec) {
    return declareAs(pool, "name: %s, %s, %s".formatted(pool, rig.block(), spec));
  }

  KubeObject declareAs(String resource, String spec) {
    return applyCoral("CoralNodePool", resource, "clusterRef: {name: prod}", spec);
  }

  /** Asks for reconciles until one ends Ready, which spares the test the operator's back-off. */
  KubeObject settle(KubeObject pool) {
    reconcileUntil(pool, "Reconciled");
    return pool;
  }

  /** Gives the message. */
  String reconcileUntil(KubeObject pool, String reason) {
    await(
        pool + " to be " + reason,
        () -> {
          reconcile(pool);
          return pool.condition("Ready").orElseThrow().getReason().equals(reason);
        });
    return pool.condition("Ready").orElseThrow().getMessage();
  }

  void change(KubeObject pool, String spec) {
    settle(pool.edit("spec: {%s}".formatted(spec)));
  }

  void delete(KubeObject resource) {
    resource.delete();
    awaitGone(resource);
  }

  Rig.Seen seen(String pool) {
    return rig.find(pool).orElseThrow();
  }

  /** The size, the minimum and the maximum. */
  List<Integer> sizes(String pool) {
    var seen = seen(pool);
    return Arrays.asList(seen.size(), seen.minimum(), seen.maximum());
  }

  List<Call> cloudCalls(Traffic.Mark since) {
    return traffic.calls(since).stream().filter(rig::owns).toList();
  }

  List<Call> cloudWrites(Traffic.Mark since) {
    return cloudCalls(since).stream().filter(Call::write).toList();
  }
}
