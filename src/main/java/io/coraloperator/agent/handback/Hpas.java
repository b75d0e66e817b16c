package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The HorizontalPodAutoscalers that Coral made, took over, or converted to other metrics. */
final class Hpas {
  private static final String MANAGED = Records.PREFIX + "hpa-managed";
  private static final String CREATED = Records.PREFIX + "hpa-created";
  private static final String REPLICAS_BEFORE = Records.PREFIX + "replicas-before-hpa";
  private static final String BOUNDS_BEFORE = Records.PREFIX + "hpa-revert-configuration";
  private static final String METRICS_BEFORE = Records.PREFIX + "hpa-conversion-original";
  private static final List<String> ANNOTATIONS =
      List.of(
          CREATED,
          REPLICAS_BEFORE,
          BOUNDS_BEFORE,
          METRICS_BEFORE,
          Records.PREFIX + "hpa-release-started-at",
          Records.PREFIX + "hpa-applied-spec");
  private static final String CORAL_MANAGER = "zoorik-hpa";

  private Hpas() {}

  static Finding observe(ObjectApi api) {
    var undo = new Undo(api);
    for (ApiObject hpa : api.list(Kind.HPA, Hpas::isMarked)) {
      if (record(hpa, CREATED).isPresent()) {
        retire(hpa, api, undo);
      } else {
        undo.edit(hpa, Hpas::restore);
      }
    }
    return undo.finding();
  }

  /** Pins the HPA first, so that it cannot shrink the workload on its way out. */
  private static void retire(ApiObject hpa, ObjectApi api, Undo undo) {
    JsonNode workload = hpa.at("/spec/scaleTargetRef");
    Optional<ApiObject> scale =
        api.scale(
            workload.path("apiVersion").asText().replaceFirst("/?[^/]*$", ""),
            workload.path("kind").asText(),
            hpa.namespace(),
            workload.path("name").asText());
    int replicas =
        Collections.max(
            List.of(
                1,
                record(hpa, REPLICAS_BEFORE).flatMap(Records::count).orElse(0),
                hpa.at("/status/currentReplicas").asInt(),
                scale.map(ApiObject::replicas).orElse(0)));
    undo.edit(
        hpa,
        (_, edit) -> {
          edit.set(replicas, "spec", "minReplicas");
          edit.set(replicas, "spec", "maxReplicas");
        });
    // A workload at zero was switched off on purpose.
    scale.filter(item -> item.replicas() > 0).ifPresent(item -> undo.scale(item, replicas));
    undo.delete(List.of(hpa));
  }

  private static void restore(ApiObject hpa, Edit edit) {
    record(hpa, BOUNDS_BEFORE).map(Records::json).ifPresent(json -> restoreBounds(json, edit));
    record(hpa, METRICS_BEFORE)
        .map(Records::json)
        .ifPresent(json -> restoreMetrics(hpa, json, edit));
    edit.remove("metadata", "labels", MANAGED);
    ANNOTATIONS.forEach(edit::removeAnnotations);
  }

  private static void restoreBounds(JsonNode record, Edit edit) {
    Records.Bounds.read(record, "minReplicas", "maxReplicas")
        .ifPresentOrElse(
            bounds -> {
              edit.set(bounds.min().orElse(null), "spec", "minReplicas");
              edit.set(bounds.max(), "spec", "maxReplicas");
            },
            () -> edit.leave("its bounds stay, as Coral's record of them cannot be read"));
  }

  private static void restoreMetrics(ApiObject hpa, JsonNode metrics, Edit edit) {
    String writer = hpa.managersOf("/f:spec/f:metrics").stream().findFirst().orElse(CORAL_MANAGER);
    if (!metrics.isArray() && !metrics.isNull()) {
      edit.leave("its metrics stay, as Coral's record of them cannot be read");
    } else if (!writer.equals(CORAL_MANAGER)) {
      edit.leave("its metrics stay, as %s changed them after Coral did".formatted(writer));
    } else {
      edit.set(metrics.isNull() ? null : metrics, "spec", "metrics");
    }
  }

  private static boolean isMarked(ApiObject hpa) {
    return hpa.at("/metadata/labels").has(MANAGED)
        || ANNOTATIONS.stream().anyMatch(key -> hpa.annotation(key).isPresent());
  }

  private static Optional<String> record(ApiObject hpa, String key) {
    return hpa.annotation(key).filter(value -> !value.isEmpty());
  }
}
