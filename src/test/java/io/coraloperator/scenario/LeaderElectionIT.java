package io.coraloperator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.EndToEnd;
import io.coraloperator.sandbox.Management;
import io.coraloperator.sandbox.NoSharedOperator;
import io.coraloperator.sandbox.OperatorProcess;
import io.coraloperator.sandbox.SandboxTest;
import io.coraloperator.sandbox.SmallChart;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Two replicas, set up as the chart sets them up. */
@EndToEnd
@SmallChart
@NoSharedOperator
class LeaderElectionIT extends SandboxTest {
  private static final Map<String, String> ELECTION =
      Map.of(
          "CORAL_LEADER_ELECTION", "true", "CORAL_LEASE_NAMESPACE", Management.OPERATOR_NAMESPACE);

  @Test
  void aStandbyIsReadyAndIdleUntilTheLeaderStops() {
    operator().stop();
    try (var leader = replica("leader");
        var standby = replica("standby")) {
      leader.start();
      var cluster = applyAgentOnlyCluster("prod", leaseTarget());
      awaitReady(cluster);

      // A standby that never became ready would hold up every rolling update.
      standby.start();
      cluster.edit("spec: {agent: {values: {clusterName: first}}}");
      awaitReady(cluster);
      assertThat(standby.helmRuns()).isEmpty();

      leader.stop();
      cluster.edit("spec: {agent: {values: {clusterName: second}}}");
      awaitReady(cluster);
      assertThat(standby.helmRuns()).anyMatch(run -> run.contains("upgrade"));
    }
  }

  /** A replica's identity is its pod's name. */
  private static OperatorProcess replica(String name) {
    var environment = new HashMap<>(ELECTION);
    environment.put("HOSTNAME", name);
    return sandbox.newOperator(name, environment);
  }
}
