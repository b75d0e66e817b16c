package io.coraloperator.sandbox;

import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.registry.Registry;
import io.coraloperator.sandbox.registry.Repository;
import java.util.List;

/** Which stand-in for the agent's chart a test installs. */
public record AgentChart(Repository repository, String version) {
  private static final String SMALL_VERSION = "1.0.1";
  private static final List<String> SMALL_FILES =
      List.of(
          "Chart.yaml",
          "values.yaml",
          "templates/_helpers.tpl",
          "templates/checks.yaml",
          "templates/namespaces.yaml",
          "templates/service-account.yaml",
          "templates/config.yaml",
          "templates/agent.yaml");

  static AgentChart whole(Sandbox sandbox) {
    return new AgentChart(sandbox.registry().shared(), "1.0.0");
  }

  /** Only what the agent needs to start and enrol. Its repository also has the whole versions. */
  static AgentChart small(Sandbox sandbox) {
    var workspace = sandbox.workspace();
    for (var file : SMALL_FILES) {
      workspace.write("small-chart/" + file, Child.read(Registry.AGENT_CHART.resolve(file)));
    }
    var chart = sandbox.registry().pack(workspace.path("small-chart"), SMALL_VERSION, "1.0.0");
    return new AgentChart(sandbox.registry().newRepository().add(chart), SMALL_VERSION);
  }

  /** As helm's command line names it. */
  public String reference() {
    return repository.ociUrl() + "/coral-agent";
  }
}
