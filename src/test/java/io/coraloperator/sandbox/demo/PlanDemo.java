package io.coraloperator.sandbox.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.cli.Pipeline;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.http.Json;
import java.util.ArrayList;
import java.util.Set;

/**
 * Plans a pull request that upgrades some agents and drops a pool, with the rights of a pipeline.
 */
record PlanDemo(Sandbox sandbox) {
  private static final String POOL = "eks-prod-spot";

  /** Whether the plan has changes, and no error. */
  boolean run(Set<String> clusters, String version) {
    System.out.printf(
        "%nA pull request sets agent.chart.version %s on those three, and removes %s%n",
        version, POOL);
    var main =
        Json.parse(
                sandbox
                    .management()
                    .kubectl(
                        "get",
                        "coralclusters,coraladdons,coralnodepools",
                        "--namespace=fleet",
                        "-o=json"))
            .path("items")
            .valueStream()
            .toList();
    var branch = new ArrayList<String>();
    for (JsonNode resource : main) {
      JsonNode manifest = resource.deepCopy();
      var name = manifest.at("/metadata/name").asText();
      if (clusters.contains(name)) {
        manifest.withObject("/spec/agent/chart").put("version", version);
      }
      if (!name.equals(POOL)) {
        branch.add(manifest.toString());
      }
    }

    System.out.println("\n$ kubectl coral plan -f fleet --base ../main/fleet");
    var ci = new Pipeline(sandbox, "fleet");
    var plan = ci.plan(branch, "--base=" + ci.file(main.stream().map(JsonNode::toString).toList()));
    System.out.print(plan.out() + plan.err());
    return plan.status() == 2;
  }
}
