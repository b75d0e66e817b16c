package io.coraloperator.helm.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Restarts a release's workload for a cause, once. The pod template records the cause with the
 * restart.
 */
public final class Restart {
  /**
   * How a cloud identity shows in a pod.
   *
   * @param value tells this identity from any other
   * @param valueShows whether the variable holds the value, or is only present
   * @param effectiveAt from when a new pod is sure to get it
   */
  public record Injection(
      String variable, String value, boolean valueShows, Instant effectiveAt, RestartRule rule) {
    public Injection under(RestartRule other) {
      return new Injection(variable, value, valueShows, effectiveAt, other);
    }

    private boolean isIn(Pod pod) {
      return pod.getSpec().getContainers().stream()
          .flatMap(container -> container.getEnv().stream())
          .anyMatch(
              found ->
                  found.getName().equals(variable)
                      && (!valueShows || value.equalsIgnoreCase(found.getValue())));
    }
  }

  private final Release release;
  private final ObjectId workload;

  public Restart(Release release, ObjectId workload) {
    this.release = release;
    this.workload = workload;
  }

  /** The restart, unless it has been made for this {@code occasion} of this {@code cause}. */
  public Optional<Change> once(String cause, String occasion) {
    String mark = Api.GROUP + "/restarted-for-" + cause;
    return release
        .live()
        .get(workload)
        .filter(
            found ->
                !occasion.equals(
                    found.at("/spec/template/metadata/annotations").path(mark).textValue()))
        .map(
            _ ->
                new Change(
                    Change.Action.RESTART,
                    release.live().describe(workload),
                    List.of(FieldChange.set("cause", "a new " + cause)),
                    () -> {
                      ObjectNode patch = Yaml.JSON.createObjectNode();
                      patch
                          .withObject("/spec/template/metadata/annotations")
                          .put(mark, occasion)
                          .put(
                              "kubectl.kubernetes.io/restartedAt",
                              release.now().truncatedTo(ChronoUnit.SECONDS).toString());
                      release.live().patch(workload, patch);
                    }));
  }

  /** A cloud gives a pod its identity only when the pod is created. */
  public Finding forIdentity(Injection identity) {
    // Until a rollout has begun, there is no pod to judge it by.
    Optional<ObjectNode> begun =
        release
            .live()
            .get(workload)
            .filter(found -> Workload.observed(found) && updated(found) > 0);
    List<Pod> pods = begun.map(this::pods).orElse(List.of());
    if (pods.isEmpty()) {
      return Finding.FINE;
    }
    // An upgrade can switch the identity away and back, so each revision has its own restart.
    int revision = release.current().map(Revision::number).orElse(0);
    Optional<Change> restart =
        once("identity", Text.fingerprint(identity.value() + "@" + revision, 12));
    // The pods of an older template are on their way out, whatever they have.
    boolean carried =
        pods.stream().filter(identity::isIn).count()
            >= Math.min(pods.size(), updated(begun.orElseThrow()));
    boolean due =
        switch (identity.rule()) {
          case IF_LACKING -> !carried;
          case ONCE -> !carried || restart.isPresent();
          case LATER -> false;
        };
    if (!due) {
      return Finding.FINE;
    }
    String name = release.live().describe(workload);
    Duration untilEffective = Duration.between(release.now(), identity.effectiveAt());
    if (untilEffective.isPositive() && !identity.value().equals(FieldChange.KNOWN_LATER)) {
      return Finding.waiting(
              "A pod of %s predates its identity, and is restarted once that is in effect."
                  .formatted(name))
          .after(untilEffective);
    }
    return Finding.needed(
        restart.orElseThrow(
            () ->
                new Problem(
                    Reason.IDENTITY_NOT_INJECTED,
                    "A pod of %s lacks the right %s even after a restart. Check the cloud's identity webhook in the cluster, then run kubectl -n %s rollout restart %s/%s."
                        .formatted(
                            name,
                            identity.variable(),
                            workload.namespace(),
                            workload.kind().toLowerCase(Locale.ROOT),
                            workload.name()))));
  }

  /** How many of a workload's pods have the latest template. */
  private static int updated(JsonNode found) {
    return found.at("/status/updatedReplicas").asInt()
        + found.at("/status/updatedNumberScheduled").asInt();
  }

  private List<Pod> pods(JsonNode found) {
    Map<String, String> labels =
        found
            .at("/spec/selector/matchLabels")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asText()));
    return release
        .target()
        .call(
            api ->
                api.pods().inNamespace(workload.namespace()).withLabels(labels).list().getItems())
        .stream()
        .filter(pod -> !pod.isMarkedForDeletion())
        .toList();
  }
}
