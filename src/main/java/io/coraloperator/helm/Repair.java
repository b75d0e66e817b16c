package io.coraloperator.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.kube.ObjectDiff;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts back the objects of a release that someone has deleted or edited. */
public final class Repair {
  /** Leaves alone what a release's own programs write at run time. */
  public interface RunTimeWrites {
    /** Gives {@code declared} the live value of each such field, with {@link Repair#keep}. */
    void keepIn(ObjectNode declared, JsonNode live);
  }

  private final Release release;
  private final RunTimeWrites runTimeWrites;

  public Repair(Release release, RunTimeWrites runTimeWrites) {
    this.release = release;
    this.runTimeWrites = runTimeWrites;
  }

  /** Leaving a declared field out of an apply would delete it, so it is sent back as it is. */
  public static void keep(JsonNode declared, JsonNode live, String field) {
    if (declared instanceof ObjectNode parent && parent.has(field)) {
      if (live.has(field)) {
        parent.set(field, live.get(field));
      } else {
        parent.remove(field);
      }
    }
  }

  /** Starts reading the objects that {@link #step} will compare. */
  public void readAhead() {
    Optional<Revision> current = release.current();
    String namespace = release.name().namespace();
    release.live.readAhead(
        () ->
            kept(current)
                .collect(
                    Collectors.toMap(
                        object -> ObjectId.of(object, namespace),
                        object -> object,
                        (_, later) -> later)));
  }

  public Step step() {
    return new Step(
        "the release's objects",
        () -> {
          release.live.awaitReadAhead();
          return release.justWritten()
              ? Finding.FINE
              : Finding.needed(
                  kept(release.current())
                      .flatMap(object -> repair(object, Set.of()).stream())
                      .toList());
        });
  }

  private static Stream<ObjectNode> kept(Optional<Revision> revision) {
    return revision.filter(Revision::deployed).stream()
        .flatMap(deployed -> deployed.objects().stream())
        // A Job is meant to finish and may be cleared away.
        .filter(object -> !object.path("kind").asText().equals("Job"));
  }

  /** {@code left} are the paths of the fields that keep their live values. */
  private Optional<Change> repair(ObjectNode rendered, Set<String> left) {
    ObjectId id = ObjectId.of(rendered, release.name().namespace());
    ObjectNode declared = asHelmApplies(rendered);
    Runnable apply = () -> release.live.apply(id, declared, "helm");
    Optional<ObjectNode> live = release.live.get(id);
    if (live.isEmpty()) {
      Change creation = Change.create(release.live.describe(id), List.of(), apply);
      return Optional.of(creation.repairing(new Change.Drift(Optional.empty(), _ -> creation)));
    }
    ReleaseName.owning(live.get())
        .filter(other -> !other.equals(release.name()))
        .ifPresent(
            other -> {
              throw new Problem(
                  Reason.FOREIGN_OBJECT,
                  "%s now belongs to %s, so it is left alone. Remove it from one of the two releases."
                      .formatted(release.live.describe(id), other));
            });
    runTimeWrites.keepIn(declared, live.get());
    ObjectDiff.accept(declared, live.get(), left);
    List<FieldChange> fields = ObjectDiff.between(declared, live.get());
    if (!fields.isEmpty() && !declared.equals(asHelmApplies(rendered))) {
      // The kept values are good only for the version that they were read from.
      declared
          .withObjectProperty("metadata")
          .set("resourceVersion", live.get().at("/metadata/resourceVersion"));
    }
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Change.update(release.live.describe(id), fields, apply)
                .repairing(
                    new Change.Drift(
                        lastEditor(live.get()), paths -> repair(rendered, paths).orElseThrow())));
  }

  private static Optional<String> lastEditor(JsonNode object) {
    return object
        .at("/metadata/managedFields")
        .valueStream()
        .filter(
            entry ->
                !entry.path("subresource").asText().equals("status")
                    && !entry.path("manager").asText().equals("helm"))
        .max(Comparator.comparing(entry -> entry.path("time").asText()))
        .map(entry -> entry.path("manager").asText());
  }

  private ObjectNode asHelmApplies(ObjectNode rendered) {
    ObjectNode object = rendered.deepCopy().without("status");
    ObjectNode metadata =
        object.withObjectProperty("metadata").without(List.of("namespace", "creationTimestamp"));
    metadata.withObjectProperty("labels").put("app.kubernetes.io/managed-by", "Helm");
    metadata
        .withObjectProperty("annotations")
        .put("meta.helm.sh/release-name", release.name().name())
        .put("meta.helm.sh/release-namespace", release.name().namespace());
    if (object.path("kind").asText().equals("Secret")) {
      object
          .path("stringData")
          .forEachEntry(
              (key, text) ->
                  object
                      .withObjectProperty("data")
                      .put(key, Base64.getEncoder().encodeToString(text.asText().getBytes(UTF_8))));
      object.remove("stringData");
    }
    return object;
  }
}
