package io.coraloperator.agent.handback;

import io.coraloperator.coral.VendorNames;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/** What could go on changing the cluster once the agent has stopped. */
final class Actors {
  private static final String WEBHOOK = VendorNames.WEBHOOK;
  private static final String NODE_NAMESPACE = VendorNames.NODE_DAEMON;
  private static final String PART_OF = "app.kubernetes.io/part-of";
  private static final String AGENT = VendorNames.AGENT;
  private static final Duration NAMESPACE_WAIT = Duration.ofSeconds(60);

  private final ObjectApi api;
  private final InstantSource clock;

  Actors(ObjectApi api, InstantSource clock) {
    this.clock = clock;
    this.api = api;
  }

  /** The configuration goes first, so that no pod's creation waits on a webhook that is down. */
  Finding webhook() {
    var undo = new Undo(api).delete(api.get(Kind.WEBHOOK, "", WEBHOOK));
    api.get(Kind.DEPLOYMENT, Records.AGENT_NAMESPACE, WEBHOOK)
        .ifPresent(deployment -> undo.scale(deployment, 0));
    return undo.finding();
  }

  Finding rights() {
    return deleteLabelled(
        Kind.CLUSTER_ROLE_BINDING, Kind.CLUSTER_ROLE, Kind.ROLE_BINDING, Kind.ROLE);
  }

  Finding policies() {
    return deleteLabelled(Kind.POLICY_BINDING, Kind.POLICY);
  }

  Finding nodeDaemon() {
    Optional<ApiObject> namespace = nodeNamespace();
    if (namespace.isEmpty()) {
      return Finding.FINE;
    }
    Instant since = namespace.get().deletedAt().orElseGet(() -> clock.instant());
    Duration left = Duration.between(clock.instant(), since.plus(NAMESPACE_WAIT));
    if (!left.isPositive()) {
      return Finding.fine("Namespace %s is still terminating.".formatted(NODE_NAMESPACE));
    }
    return new Undo(api)
        .delete(namespace)
        .then(
            Finding.waiting("Namespace %s is terminating.".formatted(NODE_NAMESPACE))
                .after(left)
                .until(() -> nodeNamespace().isEmpty()));
  }

  private Optional<ApiObject> nodeNamespace() {
    return api.get(Kind.NAMESPACE, "", NODE_NAMESPACE)
        .filter(namespace -> namespace.label(PART_OF).equals(AGENT));
  }

  /** What is inside the agent's own namespace goes with the release. */
  private Finding deleteLabelled(Kind... kinds) {
    var undo = new Undo(api);
    for (Kind kind : kinds) {
      undo.delete(
          api.list(
              kind,
              "",
              VendorNames.PART_OF_AGENT,
              item -> !item.namespace().equals(Records.AGENT_NAMESPACE)));
    }
    return undo.finding();
  }
}
