package io.coraloperator.scenario.nodepool;

import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.kube.KubeObject;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** A cluster in a simulated cloud, its CoralAccount, and manifests for it. */
@SmallChart
abstract class PoolTest extends SandboxTest {
  static final String RECORD = "coral-operator-declared";

  Rig rig;
  KubeObject cluster;

  /** With a CoralCluster, prod, that has no agent, on a light cluster. */
  void open(Rig.Cloud cloud) {
    open(cloud, sandbox.lightClusters().add());
  }

  void open(Rig.Cloud cloud, ClusterHost host) {
    openAccount(cloud, host);
    cluster = declareCluster("prod");
    awaitReady(cluster);
  }

  void openAccount(Rig.Cloud cloud, ClusterHost host) {
    rig = cloud.open(sandbox, host);
    rig.operationsTake(Duration.ofSeconds(2));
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

  KubeObject ready(KubeObject pool) {
    awaitReady(pool);
    return pool;
  }

  /** Stands for the next drift check. Waits for the reason, and gives its message. */
  String recheck(KubeObject pool, String reason) {
    reconcile(pool);
    return awaitReason(pool, reason).getMessage();
  }

  void recheck(KubeObject pool) {
    reconcile(pool);
    awaitReady(pool);
  }

  void change(KubeObject pool, String spec) {
    awaitReady(pool.edit("spec: {%s}".formatted(spec)));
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
