package io.coraloperator.operator.gate;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.Digests;
import io.coraloperator.api.Gated;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RolloutRecord;
import io.coraloperator.api.RolloutRecord.Applied;
import io.coraloperator.api.RolloutRecord.Change;
import io.coraloperator.api.RolloutRecord.Inputs;
import io.coraloperator.yaml.Yaml;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.Uncheck;

/** A member's spec, split into the fields that a rollout gates and the rest. */
final class GatedSpec {
  /** Past this, all count as one input, so that status stays small. */
  private static final int MOST_INPUTS = 200;

  private final Managed resource;
  private final Gated gated;
  private final ObjectNode fields;

  GatedSpec(Managed resource, Gated gated) {
    this.resource = resource;
    this.gated = gated;
    this.fields = Yaml.JSON.valueToTree(resource.getSpec());
    gated.apart().forEach(pointer -> copy(MissingNode.getInstance(), fields, pointer));
    dropNulls(fields);
  }

  /** The gated fields, as {@link Applied} keeps them. */
  String fields() {
    return fields.toString();
  }

  /** The text of each gated input, by its name. */
  Map<String, String> inputs(Map<String, String> values, Optional<String> floatingVersion) {
    ObjectNode unversioned = fields.deepCopy();
    if (!gated.versionField().isEmpty()) {
      copy(MissingNode.getInstance(), unversioned, gated.versionField());
    }
    Map<String, String> ofSpec = new TreeMap<>();
    flatten("", unversioned, ofSpec);

    Map<String, String> inputs =
        new TreeMap<>(ofSpec.size() > MOST_INPUTS ? Map.of("spec", ofSpec.toString()) : ofSpec);
    inputs.putAll(
        values.size() > MOST_INPUTS ? Map.of("values", new TreeMap<>(values).toString()) : values);
    gated.version().ifPresent(version -> inputs.put(Digests.VERSION, version));
    floatingVersion.ifPresent(version -> inputs.put("resolvedVersion", version));
    return inputs;
  }

  /** The record as if it had always had the present value of each field that needs no wave. */
  RolloutRecord withImmediate(RolloutRecord last) {
    Applied applied = last.applied();
    if (gated.immediate().isEmpty() || applied == null) {
      return last;
    }

    Digests present = Digests.of(inputs(Map.of(), Optional.empty()));
    ObjectNode run = parse(applied);
    UnaryOperator<String> taken =
        digests ->
            gated.immediate().stream()
                .reduce(
                    Digests.parse(digests),
                    (all, pointer) -> all.taking(pointer.substring(1).replace('/', '.'), present),
                    (_, later) -> later)
                .toString();
    gated.immediate().forEach(pointer -> copy(fields, run, pointer));

    Inputs inputs = last.inputs();
    Change change = last.change();
    return new RolloutRecord(
        last.name(),
        last.state(),
        new Inputs(
            inputs.generation(),
            inputs.sources(),
            taken.apply(inputs.parsed().toString()),
            inputs.version()),
        new Applied(applied.generation(), run.toString()),
        change == null || change.from() == null
            ? change
            : change.startingFrom(taken.apply(change.from())),
        last.health(),
        last.since(),
        last.provedVersions(),
        last.left());
  }

  /**
   * The resource with the gated fields that were last let through. It shows no edit, so nothing
   * that failed is tried again.
   */
  Managed asApplied(Applied applied) {
    ObjectNode whole = Yaml.JSON.valueToTree(resource);
    ObjectNode spec = parse(applied);
    gated.apart().forEach(pointer -> copy(whole.path("spec"), spec, pointer));
    whole.set("spec", spec);
    whole.withObjectProperty("metadata").put("generation", applied.generation());
    return observed(whole, applied.generation());
  }

  /**
   * The resource as if its spec had only now been edited, for the reconcile that starts its change.
   */
  Managed asJustEdited() {
    return observed(Yaml.JSON.valueToTree(resource), 0);
  }

  private Managed observed(ObjectNode whole, long generation) {
    whole.withObjectProperty("status").put("observedGeneration", generation);
    return Yaml.JSON.convertValue(whole, resource.getClass());
  }

  private static ObjectNode parse(Applied applied) {
    return Uncheck.get(() -> Yaml.JSON.readValue(applied.fields(), ObjectNode.class));
  }

  private static void copy(JsonNode from, ObjectNode to, String pointer) {
    JsonPointer path = JsonPointer.compile(pointer);
    if (from.at(path).isMissingNode() || from.at(path).isNull()) {
      if (to.at(path.head()) instanceof ObjectNode parent) {
        parent.remove(path.last().getMatchingProperty());
      }
    } else {
      to.withObject(path.head()).set(path.last().getMatchingProperty(), from.at(path));
    }
  }

  /** A field that a later version of the operator adds is then no edit. */
  private static void dropNulls(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.removeNulls();
    }
    node.forEach(GatedSpec::dropNulls);
  }

  private static void flatten(String name, JsonNode node, Map<String, String> inputs) {
    if (node.isObject()) {
      node.forEachEntry(
          (key, child) -> flatten(name.isEmpty() ? key : name + "." + key, child, inputs));
    } else {
      inputs.put(name, node.toString());
    }
  }
}
