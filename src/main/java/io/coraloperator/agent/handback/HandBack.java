package io.coraloperator.agent.handback;

import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.kube.Target;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Step;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The in-cluster part of a disconnect, between the agent's stop and the release's removal. What is
 * left to undo is read from the agent's own records in the cluster, and each record goes in the
 * same write as what it undoes, or after it. So any reconcile can be the first.
 */
public final class HandBack {
  private HandBack() {}

  /** Building the steps reads nothing. The disconnect makes each of them need the stopped agent. */
  public static List<Step> steps(Supplier<Target> target, InstantSource clock, String request) {
    var api = new ObjectApi(target);
    List<Step> actors = removeActors(new Actors(api, clock));
    List<Step> undone = undoChanges(api, clock, request);
    undone.forEach(step -> step.needs(actors));
    // The CRDs take their objects with them, and those hold some of the records.
    Step definitions = new Step("Coral's CRDs", () -> definitions(api)).needs(undone);
    return Stream.of(actors, undone, List.of(definitions)).flatMap(List::stream).toList();
  }

  /** Opens the nodes that a disconnect has closed, when it is called off. */
  public static List<Change> callOffDrain(ObjectApi api) {
    return Drain.callOff(api);
  }

  private static List<Step> removeActors(Actors actors) {
    Step webhook = new Step("Coral's webhook", actors::webhook);
    Step rights = new Step("the agent's rights in the cluster", actors::rights).needs(webhook);
    Step policies = new Step("Coral's admission policies", actors::policies).needs(rights);
    Step daemon = new Step("Coral's node daemon", actors::nodeDaemon).needs(policies);
    return List.of(webhook, rights, policies, daemon);
  }

  private static List<Step> undoChanges(ObjectApi api, InstantSource clock, String request) {
    var surges = new Lazy<>(() -> new Surges(api, clock));
    var pools = new Lazy<>(() -> new Pools(api));
    Step autoscaler = new Step("the cluster autoscaler", () -> AutoscalerSwitch.observe(api));
    Step floors = new Step("raised autoscaler floors", () -> Floors.observe(api));
    Step hpas = new Step("Coral's changes to HPAs", () -> Hpas.observe(api)).needs(floors);
    Step vpas = new Step("Coral's changes to VPAs", () -> Vpas.observe(api));
    Step scaled = new Step("Coral's extra replicas", () -> surges.get().scaleBack()).needs(hpas);
    Step shrunk = new Step("the extra pods' exit", () -> surges.get().shrink()).needs(scaled);
    Step forgotten =
        new Step("the records of extra replicas", () -> surges.get().forget()).needs(shrunk);
    Step nodes = new Step("Coral's marks on nodes", () -> Marks.onNodes(api, pools.get()));
    Step claims = new Step("Coral's marks on workloads", () -> Marks.onWorkloads(api));
    // Pods move only once their autoscalers and replicas are their owners' again.
    Step drained =
        Step.branch(
                "Zoorik's node pools",
                steps -> new Drain(api, clock.instant(), request).addTo(steps, pools.get()))
            .needs(autoscaler, vpas, forgotten, nodes, claims);
    Step baseClass = new Step("Zoorik's node class", () -> pools.get().baseClass()).needs(drained);
    return List.of(
        autoscaler,
        floors,
        hpas,
        vpas,
        scaled,
        shrunk,
        forgotten,
        nodes,
        claims,
        drained,
        baseClass);
  }

  private static Finding definitions(ObjectApi api) {
    return new Undo(api)
        .delete(api.get(Kind.CRD, "", "recommendations." + Records.GROUP))
        .delete(api.get(Kind.CRD, "", "actionrequests." + Records.GROUP))
        .finding();
  }
}
