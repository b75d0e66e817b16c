package io.coraloperator.helm.drift;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.IgnoredDrift;
import io.coraloperator.kube.ApiObject;
import io.coraloperator.kube.Kind;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Glob;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a release's objects that others may change. */
public final class LeftAlone {
  /** What a release's own programs write at run time. */
  public interface RunTimeWrites {
    RunTimeWrites NONE = (_, _) -> {};

    /** Gives {@code declared} the live value of each such field, with {@link Fields#keep}. */
    void keepIn(ObjectNode declared, JsonNode live);
  }

  private final List<IgnoredDrift> ignored;
  private final RunTimeWrites runTimeWrites;
  private final Lazy<List<JsonNode>> autoscalers;

  public LeftAlone(
      LiveObjects live, @Nullable List<IgnoredDrift> ignored, RunTimeWrites runTimeWrites) {
    this.ignored = requireNonNullElse(ignored, List.of());
    this.runTimeWrites = runTimeWrites;
    this.autoscalers =
        new Lazy<>(
            () ->
                live.api().list(Kind.HPA, _ -> true).stream()
                    .<JsonNode>map(ApiObject::json)
                    .toList());
  }

  /** A Job is meant to finish, and may be cleared away. */
  boolean covers(ObjectId id) {
    return id.kind().equals("Job") || rulesFor(id).anyMatch(rule -> rule.paths() == null);
  }

  void keepIn(ObjectId id, ObjectNode declared, JsonNode live) {
    rulesFor(id)
        .flatMap(rule -> Stream.ofNullable(rule.paths()))
        .flatMap(List::stream)
        .forEach(path -> Fields.keep(declared, live, steps(path)));
    if (!declared.at("/spec/replicas").isMissingNode()
        && !declared.at("/spec/replicas").equals(live.at("/spec/replicas"))
        && isAutoscaled(id)) {
      Fields.keep(declared, live, "spec", "replicas");
    }
    if (declared.has("aggregationRule")) {
      Fields.keep(declared, live, "rules");
    }
    keepInjectedAuthorities(declared, live);
    runTimeWrites.keepIn(declared, live);
  }

  /** A chart leaves a caBundle blank for cert-manager, or its own program, to fill. */
  private static void keepInjectedAuthorities(ObjectNode declared, JsonNode live) {
    Stream.concat(
            Stream.of("/spec/caBundle", "/spec/conversion/webhook/clientConfig/caBundle"),
            IntStream.range(0, declared.path("webhooks").size())
                .mapToObj("/webhooks/%d/clientConfig/caBundle"::formatted))
        .filter(path -> Set.of("", "Cg==").contains(declared.at(path).asText("")))
        .forEach(path -> Fields.keep(declared, live, steps(path)));
  }

  private boolean isAutoscaled(ObjectId id) {
    return autoscalers.get().stream()
        .anyMatch(
            autoscaler ->
                autoscaler.at("/metadata/namespace").asText().equals(id.namespace())
                    && autoscaler.at("/spec/scaleTargetRef/kind").asText().equals(id.kind())
                    && autoscaler.at("/spec/scaleTargetRef/name").asText().equals(id.name()));
  }

  private Stream<IgnoredDrift> rulesFor(ObjectId id) {
    return ignored.stream()
        .filter(
            rule ->
                Glob.IGNORING_CASE.matches(rule.kind().strip(), id.kind())
                    && (rule.name() == null
                        || Glob.IGNORING_CASE.matches(rule.name().strip(), id.name()))
                    && (rule.namespace() == null
                        || rule.namespace().strip().equalsIgnoreCase(id.namespace())));
  }

  private static List<String> steps(String pointer) {
    if (!pointer.strip().matches("(/[^/]+)+")) {
      throw new Problem(
          Reason.INVALID_SPEC,
          "The path \"%s\" in ignoreDrift is no JSON pointer. Write it like /spec/replicas, with ~1 for a slash in a key."
              .formatted(pointer));
    }
    return Stream.of(pointer.strip().substring(1).split("/", -1))
        .map(step -> step.replace("~1", "/").replace("~0", "~"))
        .toList();
  }
}
