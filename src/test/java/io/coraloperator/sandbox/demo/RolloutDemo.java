package io.coraloperator.sandbox.demo;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.kube.KubeObject;
import io.coraloperator.sandbox.registry.Registry;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Takes a good upgrade through the sample rollout's waves, lets a broken one halt in staging, and
 * reverts that.
 */
record RolloutDemo(Sandbox sandbox, Follower follower) {
  private static final String GOOD_VERSION = "1.1.1";
  private static final Map<String, String> MEMBERS =
      new TreeMap<>(Map.of("aks-staging", "staging", "aks-prod", "prod", "eks-batch", "prod"));

  boolean run() throws InterruptedException {
    sandbox
        .registry()
        .shared()
        .add(sandbox.registry().pack(Registry.AGENT_CHART, GOOD_VERSION, GOOD_VERSION));
    System.out.println("\nThree clusters join the rollout, whose waits are cut to seconds");
    kubectl(
        "patch",
        "coralrollout",
        "fleet",
        "--type=json",
        "-p",
        "[{op: replace, path: /spec/settle, value: 1s}, {op: replace, path: /spec/waves/0/soak, value: 2s}]");
    MEMBERS.forEach(
        (name, env) ->
            patch(
                name,
                "{metadata: {labels: {env: %s}}, spec: {rolloutRef: {name: fleet}}}"
                    .formatted(env)));
    if (!follower.untilAllAreReady()
        || !new PlanDemo(sandbox).run(MEMBERS.keySet(), GOOD_VERSION)) {
      return false;
    }

    commit("A good upgrade, on all three at once", GOOD_VERSION);
    if (!follower.untilAllAreReady()) {
      return false;
    }

    commit("An upgrade whose pods never start", Registry.BROKEN_VERSION);
    if (!follower.until(
        resources ->
            resources.stream().anyMatch(resource -> Follower.has(resource, "RolloutHalted")))) {
      return false;
    }
    System.out.println("\n$ kubectl get coralrollouts,coralclusters -n fleet");
    System.out.print(kubectl("get", "coralrollouts,coralclusters"));

    commit("The revert", GOOD_VERSION);
    return follower.untilAllAreReady();
  }

  private void commit(String what, String version) {
    System.out.printf("%n%s: agent.chart.version %s%n", what, version);
    MEMBERS
        .keySet()
        .forEach(name -> patch(name, "{spec: {agent: {chart: {version: %s}}}}".formatted(version)));
  }

  private void patch(String cluster, String yaml) {
    kubectl(
        "patch",
        "coralcluster",
        cluster,
        "--type=merge",
        "-p",
        KubeObject.documents(yaml).getFirst().toString());
  }

  @CanIgnoreReturnValue
  private String kubectl(String... arguments) {
    return sandbox
        .management()
        .kubectl(
            Stream.concat(Stream.of(arguments), Stream.of("--namespace=fleet"))
                .toArray(String[]::new));
  }
}
