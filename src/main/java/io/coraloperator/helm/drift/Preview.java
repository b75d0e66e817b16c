package io.coraloperator.helm.drift;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import io.coraloperator.helm.HelmErrors;
import io.coraloperator.helm.Manifest;
import io.coraloperator.helm.Origin;
import io.coraloperator.helm.Release;
import io.coraloperator.helm.Revision;
import io.coraloperator.kube.LiveObjects;
import io.coraloperator.kube.ObjectId;
import io.coraloperator.kube.ObjectWrite;
import io.coraloperator.kube.diff.Comparison;
import io.coraloperator.kube.diff.Difference;
import io.coraloperator.kube.diff.Differences;
import io.coraloperator.kube.diff.DryRun;
import io.coraloperator.kube.diff.Fields;
import io.coraloperator.plan.Change;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists what a newly rendered manifest would do to the live objects. It fails where the API server
 * would refuse one.
 *
 * @param chartDefines whether the chart's crds/ folder brings an object's kind
 */
public record Preview(Release release, Predicate<ObjectId> chartDefines, Origin origin) {
  /** In the one refusal of a plan that quotes nothing of an object. */
  public static final String LACKS_KIND = "would fail: the cluster has no matches for kind";

  private static final int MOST_OBJECTS = 100;
  private static final Pattern INVALID = Pattern.compile("is invalid|cannot be handled as");
  private static final Pattern DENIED =
      Pattern.compile("denied (the )?request|exceeded quota|violates PodSecurity");

  public List<Change> of(String manifest) {
    Map<ObjectId, ObjectNode> before =
        byId(release.good().map(Revision::objects).orElse(List.of()));
    Map<ObjectId, ObjectNode> after = byId(release.objectsIn(manifest));
    List<Change> changes = new ArrayList<>();
    before.forEach(
        (key, object) -> {
          if (!after.containsKey(key)
              && release
                  .live()
                  .get(release.idOf(object))
                  .filter(Preview::isDeletedByHelm)
                  .isPresent()) {
            changes.add(
                Change.delete(release.live().describe(release.idOf(object)), Preview::byHelm));
          }
        });
    after.forEach(
        (key, object) ->
            change(object, Optional.ofNullable(before.get(key)).or(() -> origin.formerOf(object)))
                .ifPresent(changes::add));
    return listed(changes);
  }

  List<Change> listed(List<Change> changes) {
    return Stream.concat(
            changes.stream().limit(MOST_OBJECTS),
            Stream.of(
                    Change.update(
                        "%d more objects of %s"
                            .formatted(changes.size() - MOST_OBJECTS, release.name()),
                        List.of(),
                        Preview::byHelm))
                .filter(_ -> changes.size() > MOST_OBJECTS))
        .map(change -> change.asPartOf(release.name().toString()))
        .toList();
  }

  void requireKind(ObjectId id) {
    if (!release.live().serves(id) && !chartDefines.test(id)) {
      throw new Problem(
          Reason.CLUSTER_REJECTED,
          "%s %s %s in %s. Install its CRD, or correct the chart."
              .formatted(release.name(), LACKS_KIND, id.kind(), id.apiVersion()));
    }
  }

  Map<ObjectId, ObjectNode> byId(List<ObjectNode> objects) {
    return objects.stream()
        .collect(
            Collectors.toMap(
                object -> release.idOf(object).inAnyVersion(),
                object -> object,
                (_, later) -> later,
                LinkedHashMap::new));
  }

  static boolean isDeletedByHelm(JsonNode live) {
    return !live.at("/metadata/annotations/helm.sh~1resource-policy").asText().equals("keep");
  }

  private Optional<Change> change(ObjectNode rendered, Optional<ObjectNode> former) {
    ObjectId id = release.idOf(rendered);
    ObjectNode declared = Manifest.asHelmApplies(rendered, release.name());
    try {
      return release
          .live()
          .get(id)
          .map(
              found ->
                  update(
                      id,
                      declared,
                      former
                          .map(object -> Manifest.asHelmApplies(object, release.name()))
                          .orElse(declared),
                      found))
          .orElseGet(() -> Optional.of(creation(id, declared)));
    } catch (Problem refusal) {
      throw refusal.reason() != Reason.CLUSTER_REJECTED
              || HelmErrors.lacksKind(refusal.getMessage())
          ? refusal
          : new Problem(
              Reason.HELM_FAILED,
              "%s would fail on its %s %s. Correct the chart or its values. %s"
                  .formatted(release.name(), id.kind(), id.name(), refusal.getMessage()));
    }
  }

  private Change creation(ObjectId id, ObjectNode declared) {
    LiveObjects live = release.live();
    requireKind(id);
    if (!live.serves(id)) {
      return Change.create(id.kind() + " " + id.name(), List.of(), Preview::byHelm);
    }
    // The API server looks for the namespace before it looks at the object.
    boolean homeless = live.get(ObjectId.of(Namespace.class, "", id.namespace())).isEmpty();
    try {
      var _ =
          live.dryRun(
              homeless ? new ObjectId(id.apiVersion(), id.kind(), "default", id.name()) : id,
              new ObjectWrite(ObjectWrite.Way.CREATE, declared, "helm"));
    } catch (Interruption refusal) {
      // Any other may come from what the release has yet to make, such as a role or a webhook.
      if (INVALID.matcher(refusal.getMessage()).find()
          || (!homeless && DENIED.matcher(refusal.getMessage()).find())) {
        throw new Problem(Reason.CLUSTER_REJECTED, refusal.getMessage());
      }
    }
    return Change.create(live.describe(id), List.of(), Preview::byHelm);
  }

  private Optional<Change> update(
      ObjectId id, ObjectNode declared, ObjectNode former, ObjectNode found) {
    List<Difference> inManifest = Differences.between(former, declared, declared);
    List<Difference> dropped =
        inManifest.stream()
            .filter(
                field ->
                    field.after().isMissingNode()
                        && !Fields.at(found, field.path()).isMissingNode())
            .toList();
    ObjectNode base = found.deepCopy();
    dropped.forEach(field -> Fields.remove(base, field.path()));
    List<FieldChange> fields =
        switch (DryRun.compare(release.live(), id, declared, found, base, "helm")) {
          case Comparison.Same _ -> shown(dropped.stream());
          case Comparison.Differs differs ->
              shown(Stream.concat(differs.differences().stream(), dropped.stream()));
          case Comparison.Unchecked _ ->
              inManifest.isEmpty()
                  ? List.of()
                  : Stream.concat(
                          shown(inManifest.stream()).stream(),
                          Stream.of(
                              new FieldChange(
                                  "(live fields were not checked: no right to a dry run)",
                                  null,
                                  null)))
                      .toList();
        };
    return Optional.of(Change.update(release.live().describe(id), fields, Preview::byHelm))
        .filter(_ -> !fields.isEmpty());
  }

  private static List<FieldChange> shown(Stream<Difference> differences) {
    return List.copyOf(
        differences
            .collect(
                Collectors.toMap(
                    Difference::name, Difference::shown, (first, _) -> first, LinkedHashMap::new))
            .values());
  }

  /** Helm makes these changes, as part of the release's. */
  static void byHelm() {}
}
