package io.coraloperator;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.sandbox.process.Workspace;
import org.junit.jupiter.api.Test;

class AlertRulesTest {
  private final Workspace workspace = new Workspace("");

  @Test
  void promtoolAcceptsTheRulesAndTheyFireOnlyForTroubleThatLasts() {
    workspace.assumeInstalled("promtool");

    assertThat(workspace.run("promtool", "check", "rules", "deploy/monitoring/alerts.yaml"))
        .contains("SUCCESS");
    assertThat(workspace.run("promtool", "test", "rules", "src/test/resources/alerts-test.yaml"))
        .contains("SUCCESS");
  }
}
