package io.coraloperator.preview;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Api;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.plan.CoralPlan;
import io.coraloperator.api.plan.Packed;
import io.coraloperator.api.plan.PlanSpec;
import io.coraloperator.api.plan.ProposedObject;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.schema.Validator;
import io.coraloperator.schema.Violation;
import io.coraloperator.yaml.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Opens a CoralPlan's manifests within its limits, and judges each as kubectl apply would. */
final class Manifests {
  private static final int MOST_FAULTS = 20;
  private static final int MOST_NODES_OF_ONE = 50_000;

  private Manifests() {}

  static List<ProposedObject> unpack(PlanSpec spec) {
    try {
      List<ProposedObject> objects =
          Packed.unpack(
              spec.manifests(),
              ProposedObject.class,
              PlanSpec.MOST_MEBIBYTES,
              PlanSpec.MOST_MANIFESTS);
      List<InlineValues> trees =
          objects.stream()
              .flatMap(
                  object ->
                      Stream.concat(
                          Stream.ofNullable(object.after()), Stream.ofNullable(object.before())))
              .toList();
      if (objects.stream().allMatch(Manifests::isNamed)
          && objects.stream().map(ProposedObject::resource).distinct().count() == objects.size()
          && trees.stream()
              .allMatch(
                  tree ->
                      tree.json().startsWith("{")
                          && tree.levels() <= Yaml.MOST_LEVELS
                          && tree.nodes() <= MOST_NODES_OF_ONE)
          && trees.stream().mapToLong(InlineValues::nodes).sum() <= PlanSpec.MOST_NODES) {
        return objects;
      }
    } catch (IllegalArgumentException reportedBelow) {
      // Its message may quote the input.
    }
    throw new Problem(
        Reason.INVALID_SPEC,
        String.format(
            Locale.ROOT,
            "The manifests are damaged, or pass a limit: %,d objects, %d MiB and %,d keys and values in all, and %,d keys and values or %d levels in one. Plan fewer at a time.",
            PlanSpec.MOST_MANIFESTS,
            PlanSpec.MOST_MEBIBYTES,
            PlanSpec.MOST_NODES,
            MOST_NODES_OF_ONE,
            Yaml.MOST_LEVELS));
  }

  static List<ResourcePlan.Fault> check(
      ProposedObject object, ObjectNode manifest, String namespace, Optional<ObjectNode> stored) {
    List<Violation> violations = new ArrayList<>(Validator.check(manifest, stored));
    if (!manifest.path("kind").asText().equals(object.kind())
        || !manifest.at("/metadata/name").asText("").equals(object.name())) {
      violations.add(new Violation("metadata.name", "is not the one that the plan lists it under"));
    }
    if (!object.kind().equals(CoralAccount.class.getSimpleName())
        && !Set.of("", namespace).contains(manifest.at("/metadata/namespace").asText(""))) {
      violations.add(new Violation("metadata.namespace", "must be the plan's own, " + namespace));
    }
    if (object.kind().equals(CoralPlan.class.getSimpleName())) {
      violations.add(new Violation("kind", "a CoralPlan is a passing question, and no manifest"));
    }
    return violations.stream()
        .limit(MOST_FAULTS)
        .map(
            violation ->
                new ResourcePlan.Fault(
                    Reason.INVALID_SPEC.toString(),
                    Disclosure.brief(violation.field()),
                    Disclosure.brief(violation.message())))
        .toList();
  }

  /** A name goes into a request's path. */
  private static boolean isNamed(ProposedObject object) {
    return StringUtils.isNotEmpty(object.kind())
        && object.kind().length() <= 63
        && StringUtils.isNotEmpty(object.name())
        && object.name().length() <= 253
        && object.name().matches(Api.NAME);
  }
}
