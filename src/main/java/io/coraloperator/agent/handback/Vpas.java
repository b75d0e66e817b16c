package io.coraloperator.agent.handback;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.ObjectApi;
import io.coraloperator.plan.Finding;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The VerticalPodAutoscalers that Coral switched off, to size their pods itself. */
final class Vpas {
  private static final String POLICY_BEFORE = Records.PREFIX + "vpa-original-update-policy";
  private static final String TAKEN_OVER_AT = Records.PREFIX + "vpa-taken-over-at";

  /** By a VPA's uid, the policy that a Recommendation recorded. It outlives lost annotations. */
  private final Map<String, String> recommended = new HashMap<>();

  private Vpas(ObjectApi api) {
    for (ApiObject recommendation :
        api.list(
            Records.GROUP,
            "Recommendation",
            item -> item.at("/status/nativeVpa").has("originalUpdatePolicy"))) {
      JsonNode vpa = recommendation.at("/status/nativeVpa");
      recommended.put(vpa.path("uid").asText(), vpa.path("originalUpdatePolicy").asText());
    }
  }

  static Finding observe(ObjectApi api) {
    var vpas = new Vpas(api);
    return new Undo(api)
        .edit(
            api.list(
                "autoscaling.k8s.io", "VerticalPodAutoscaler", vpa -> vpas.record(vpa).isPresent()),
            vpas::restore)
        .finding();
  }

  private Optional<String> record(ApiObject vpa) {
    return vpa.annotation(POLICY_BEFORE)
        .or(() -> vpa.annotation(TAKEN_OVER_AT).map(_ -> ""))
        .or(
            () ->
                Optional.ofNullable(recommended.get(vpa.uid()))
                    .filter(
                        _ ->
                            vpa.managersOf("/f:spec/f:updatePolicy/f:updateMode")
                                .contains("zoorik-vpa")));
  }

  private void restore(ApiObject vpa, Edit edit) {
    JsonNode policy = vpa.at("/spec/updatePolicy");
    JsonNode before = Records.json(record(vpa).orElse(""));
    String mode = before.path("updateMode").asText("");
    if (!policy.path("updateMode").asText().equals("Off")) {
      edit.leave("its update mode stays, as it changed after Coral switched it off");
    } else if (!before.isObject() && !before.isNull()) {
      edit.leave("it stays Off, as Coral's record of its update policy cannot be read");
    } else if (before.isNull() && policy.size() == 1) {
      edit.remove("spec", "updatePolicy");
    } else {
      edit.set(mode.isEmpty() ? null : mode, "spec", "updatePolicy", "updateMode");
    }
    edit.removeAnnotations(POLICY_BEFORE, TAKEN_OVER_AT);
  }
}
