package io.coraloperator.helm.drift;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.helm.Manifest;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.ReleaseName;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.diff.Comparison;
import io.coraloperator.kube.diff.Difference;
import io.coraloperator.kube.diff.DryRun;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Step;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Puts back the objects of a release that someone has deleted or edited, each on its own. */
public final class Repair {
  private static final String MANAGER = "helm";

  private final Release release;
  private final LiveObjects live;
  private final LeftAlone leftAlone;

  public Repair(Release release, LeftAlone leftAlone) {
    this.release = release;
    this.live = release.live();
    this.leftAlone = leftAlone;
  }

  /** Starts reading the objects that {@link #step} will compare. */
  public void readAhead() {
    Optional<Revision> current = release.current().filter(Revision::deployed);
    String namespace = release.name().namespace();
    live.readAhead(
        () ->
            current.stream()
                .flatMap(revision -> revision.objects().stream())
                .collect(
                    Collectors.toMap(
                        object -> ObjectId.of(object, namespace),
                        object -> object,
                        (_, later) -> later)));
  }

  public Step step() {
    return Step.branch(
        "the release's objects",
        steps -> {
          live.awaitReadAhead();
          if (!release.justWritten()) {
            kept(release.good())
                .forEach(
                    (id, rendered) ->
                        steps.add(
                            new Step(
                                "the %s %s".formatted(id.kind(), id.name()),
                                () -> observe(id, rendered))));
          }
        });
  }

  /** Puts back the edits with which helm could not merge a manifest, such as a changed port. */
  public void clearConflicts() {
    live.awaitReadAhead();
    kept(release.good())
        .forEach(
            (id, rendered) ->
                live.get(id)
                    .ifPresent(
                        found -> {
                          // An object that cannot be put back may still take the new manifest.
                          if (Read.of(() -> compare(id, rendered, found, List.of()))
                                  instanceof Read.Found(Comparison.Differs differs)
                              && differs.conflicts()) {
                            live.write(id, differs.write());
                          }
                        }));
  }

  /** Of two objects with one name, helm applies the later last. */
  private Map<ObjectId, ObjectNode> kept(Optional<Revision> revision) {
    return revision.stream()
        .flatMap(found -> found.objects().stream())
        .filter(object -> !leftAlone.covers(release.idOf(object)))
        .collect(
            Collectors.toMap(
                release::idOf, object -> object, (_, later) -> later, LinkedHashMap::new));
  }

  private Finding observe(ObjectId id, ObjectNode rendered) {
    ObjectNode found = live.get(id).orElse(null);
    if (found == null) {
      return live.serves(id) ? Finding.needed(creation(id, rendered)) : Finding.FINE;
    }
    ReleaseName.owning(found)
        .filter(other -> !other.equals(release.name()))
        .ifPresent(
            other -> {
              throw new Problem(
                  Reason.FOREIGN_OBJECT,
                  "%s now belongs to %s, so it is left alone. Remove it from one of the two releases."
                      .formatted(live.describe(id), other));
            });
    if (found.path("metadata").has("deletionTimestamp") || isAsUpgradeLeftIt(id, found)) {
      return Finding.FINE;
    }
    return update(id, rendered, found, List.of());
  }

  /** Undoing half of an upgrade that is about to be tried again would only restart pods. */
  private boolean isAsUpgradeLeftIt(ObjectId id, ObjectNode found) {
    return release.current().filter(Revision::failed).stream()
        .flatMap(failed -> failed.objects().stream())
        .filter(object -> release.idOf(object).equals(id))
        .anyMatch(
            object ->
                Read.of(() -> compare(id, object, found, List.of()))
                    instanceof Read.Found(Comparison.Same _));
  }

  private Change creation(ObjectId id, ObjectNode rendered) {
    Change creation =
        Change.create(
            live.describe(id),
            List.of(),
            () -> live.create(id, Manifest.asHelmApplies(rendered, release.name()), MANAGER));
    return creation.repairing(new Change.Drift(Optional.empty(), _ -> Optional.of(creation)));
  }

  /** {@code left} are the fields that another manager keeps setting. */
  private Finding update(
      ObjectId id, ObjectNode rendered, ObjectNode found, List<Difference> left) {
    try {
      return compare(id, rendered, found, left)
          .finding(
              live,
              id,
              (change, differs) ->
                  change.repairing(
                      new Change.Drift(
                          lastEditor(found),
                          names -> {
                            List<Difference> theirs =
                                differs.differences().stream()
                                    .filter(field -> names.contains(field.name()))
                                    .toList();
                            return update(id, rendered, found, theirs)
                                    instanceof Finding.Needed rest
                                ? rest.changes().stream().findFirst()
                                : Optional.empty();
                          })));
    } catch (Problem refusal) {
      throw refusal.reason() != Reason.CLUSTER_REJECTED
          ? refusal
          : refusal.saying(
              "%s was edited, and cannot be put back. Delete it, so that it is made again, or list it in ignoreDrift. %s"
                  .formatted(live.describe(id), refusal.getMessage()));
    }
  }

  private Comparison compare(
      ObjectId id, ObjectNode rendered, ObjectNode found, List<Difference> left) {
    ObjectNode whole = Manifest.asHelmApplies(rendered, release.name());
    ObjectNode declared = whole.deepCopy();
    leftAlone.keepIn(id, declared, found);
    left.forEach(field -> Fields.keep(declared, found, field.path()));
    if (declared.isEmpty()) {
      return new Comparison.Same();
    }
    if (!declared.equals(whole)) {
      // The kept values are good only for the version that they were read from.
      declared
          .withObjectProperty("metadata")
          .set("resourceVersion", found.at("/metadata/resourceVersion"));
    }
    return DryRun.compare(live, id, declared, found, MANAGER);
  }

  private static Optional<String> lastEditor(JsonNode object) {
    return object
        .at("/metadata/managedFields")
        .valueStream()
        .filter(
            entry ->
                !entry.path("subresource").asText().equals("status")
                    && !entry.path("manager").asText().equals(MANAGER))
        .max(Comparator.comparing(entry -> entry.path("time").asText()))
        .map(entry -> entry.path("manager").asText());
  }
}
