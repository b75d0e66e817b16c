package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.util.Optional;

/** The minimums of HPAs and KEDA ScaledObjects, which Coral raises while it moves pods. */
final class Floors {
  private static final String RECORD = Records.PREFIX + "rebalancing-floor";
  private static final String KEDA = "keda.sh";
  private static final String SCALED_OBJECT = "ScaledObject";
  private static final int KEDA_DEFAULT_MAX = 100;

  private Floors() {}

  static Finding observe(ObjectApi api) {
    return new Undo(api)
        .edit(
            api.list(Kind.HPA, hpa -> isRaised(hpa) && !belongsToKeda(hpa)),
            lower("minReplicas", "maxReplicas"))
        .edit(
            api.list(KEDA, SCALED_OBJECT, Floors::isRaised),
            lower("minReplicaCount", "maxReplicaCount"))
        .finding();
  }

  private static Edit.Rule lower(String minField, String maxField) {
    return (item, edit) -> {
      JsonNode record = Records.json(item.annotation(RECORD).orElse(""));
      Optional<Records.Bounds> before = Records.Bounds.read(record, "minBefore", "maxBefore");
      Optional<Integer> floor = Records.count(record.path("floor"));
      int max = item.at("/spec/" + maxField).asInt(KEDA_DEFAULT_MAX);
      if (before.isEmpty() || floor.isEmpty()) {
        edit.leave("its bounds stay, as Coral's record of its floor cannot be read");
      } else if (!floor.equals(Records.count(item.at("/spec/" + minField)))
          || max != Math.max(before.get().max(), floor.get())) {
        edit.leave("its bounds stay, as they changed after Coral raised its floor");
      } else {
        edit.set(before.get().min().orElse(null), "spec", minField);
        if (max != before.get().max()) {
          edit.set(before.get().max(), "spec", maxField);
        }
      }
      edit.removeAnnotations(RECORD);
    };
  }

  private static boolean isRaised(ApiObject autoscaler) {
    return autoscaler.annotation(RECORD).isPresent();
  }

  /** KEDA copies a ScaledObject's annotations and bounds to its HPA, and will do so again. */
  private static boolean belongsToKeda(ApiObject hpa) {
    return !hpa.label("scaledobject.keda.sh/name").isEmpty()
        || hpa.at("/metadata/ownerReferences")
            .valueStream()
            .anyMatch(
                owner ->
                    owner.path("kind").asText().equals(SCALED_OBJECT)
                        && owner.path("apiVersion").asText().startsWith(KEDA + "/"));
  }
}
