package io.coraloperator.agent.handback;

import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Says why a pod does not leave, or an app does not come back. */
record Obstacles(ObjectApi api) {
  private static final int MOST_ASKED = 10;

  /** Of these pods, the first with a known cause. */
  String ofLeaving(List<ApiObject> pods) {
    return pods.stream()
        .limit(MOST_ASKED)
        .flatMap(
            pod ->
                budget(pod)
                    .or(
                        () ->
                            pod.annotation(Marks.DO_NOT_DISRUPT)
                                .map(_ -> "has the annotation " + Marks.DO_NOT_DISRUPT))
                    .or(() -> warning(pod))
                    .map(why -> pod + " " + why)
                    .stream())
        .findFirst()
        .orElse(pods.getFirst() + " has not been evicted; Karpenter's log may say why");
  }

  String ofStarting(App app) {
    return app.pods(api).stream()
        .filter(pod -> !pod.is("Ready"))
        .findFirst()
        .map(
            pod ->
                "%s waits for its %s, which %s"
                    .formatted(app, pod, warning(pod).orElse("is not ready")))
        .orElse(app + " lacks pods");
  }

  private Optional<String> budget(ApiObject pod) {
    return api
        .list(
            Kind.of(PodDisruptionBudget.class),
            pod.namespace(),
            "",
            budget ->
                budget.at("/status/disruptionsAllowed").asInt() == 0
                    && budget.at("/spec").has("selector"))
        .stream()
        .filter(
            budget ->
                !api.list(
                        Kind.POD,
                        pod.namespace(),
                        Selectors.text(budget.at("/spec/selector")),
                        other -> other.uid().equals(pod.uid()))
                    .isEmpty())
        .findFirst()
        .map(budget -> "is held by %s, which allows no disruption".formatted(budget));
  }

  private Optional<String> warning(ApiObject pod) {
    return api
        .listWhere(Kind.EVENT, pod.namespace(), "type=Warning,involvedObject.uid=" + pod.uid())
        .stream()
        .max(
            Comparator.comparing(
                event ->
                    event
                        .at("/lastTimestamp")
                        .asText(event.at("/metadata/creationTimestamp").asText())))
        .map(
            event ->
                "has the warning %s (%s)"
                    .formatted(
                        event.at("/reason").asText(),
                        StringUtils.abbreviate(event.at("/message").asText(), 300)));
  }
}
