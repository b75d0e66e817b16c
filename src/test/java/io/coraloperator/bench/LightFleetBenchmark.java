package io.coraloperator.bench;

import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.kube.LightCluster;
import io.coraloperator.sandbox.kube.LightClusters;
import io.coraloperator.waves.Member;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A benchmark on light clusters, with the real SDKs and real helm. */
abstract class LightFleetBenchmark extends Benchmark {
  final LightClusters light =
      new LightClusters(management().server(), traffic, sandbox.controlPlane());

  @AfterEach
  final void closeClusters() {
    light.close();
  }

  List<Member> eks(int size) {
    return eksMembers(size, light::add);
  }

  static String scopeOf(Member member) {
    return ((LightCluster) member.host()).name();
  }

  /** The read of the agent's pods, which each check makes once. */
  static boolean marksCheck(Call call) {
    return call.subject().endsWith("/pods");
  }
}
