package io.coraloperator.preview;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.ClusterPart;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.Managed;
import io.coraloperator.api.ValuesSource;
import io.coraloperator.api.addon.CoralAddon;
import io.coraloperator.api.cluster.CoralCluster;
import io.coraloperator.api.nodepool.CoralNodePool;
import io.coraloperator.api.plan.PlanSpec;
import io.coraloperator.api.plan.ProposedObject;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.api.rollout.CoralRollout;
import io.coraloperator.operator.watch.Overlay;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A CoralPlan's manifests, checked and laid over their namespace: after the change, and before it.
 */
final class Proposal {
  /**
   * A resource to plan. {@code before} is present if there is a base that has it, or leaves it as
   * it is.
   */
  record Subject(Managed after, Optional<Managed> before, ResourcePlan.Edit edit) {
    String title() {
      return LiveNamespace.title(after);
    }
  }

  private static final Map<String, Class<? extends Managed>> MANAGED =
      Stream.<Class<? extends Managed>>of(CoralCluster.class, CoralAddon.class, CoralNodePool.class)
          .collect(Collectors.toMap(Class::getSimpleName, kind -> kind));

  final Overlay after = new Overlay();
  final Overlay before = new Overlay();
  final Set<String> secretsToCome = new HashSet<>();

  /** Of the objects that have no steps to plan. */
  final List<ResourcePlan> remarks = new ArrayList<>();

  private final PlanSpec spec;
  private final LiveNamespace live;
  private final AsApplied applied;
  private final Map<String, Subject> subjects = new TreeMap<>();
  private final Set<String> invalid = new HashSet<>();
  private final Set<String> changedConfigMaps = new HashSet<>();

  /** Throws a {@link Problem} for a plan that is damaged or too large. */
  Proposal(PlanSpec spec, LiveNamespace live, AsApplied applied) {
    this.spec = spec;
    this.live = live;
    this.applied = applied;
    Manifests.unpack(spec).forEach(this::add);
  }

  /** Those of the manifests, and the live resources that read something which they change. */
  List<Subject> subjects() {
    Set<String> changedClusters =
        subjects.values().stream()
            .filter(
                subject ->
                    subject.after() instanceof CoralCluster
                        && subject.edit() == ResourcePlan.Edit.CHANGED)
            .map(subject -> subject.after().getMetadata().getName())
            .collect(Collectors.toSet());
    Predicate<Managed> affected =
        resource ->
            (resource instanceof ClusterPart
                    && changedClusters.contains(LiveNamespace.clusterOf(resource))
                    && isSteered(resource))
                || resource.gated().stream()
                    .flatMap(gated -> gated.sources().stream())
                    .anyMatch(
                        source ->
                            source.kind() == ValuesSource.Kind.CONFIG_MAP
                                && changedConfigMaps.contains(source.name()));
    Stream<Subject> readers =
        live.resources().stream()
            .filter(
                resource ->
                    !subjects.containsKey(LiveNamespace.title(resource))
                        && !invalid.contains(LiveNamespace.title(resource))
                        && affected.test(resource))
            .map(
                resource ->
                    new Subject(
                        resource,
                        Optional.of(resource).filter(_ -> spec.withBase()),
                        ResourcePlan.Edit.CHANGED));
    return Stream.concat(
            subjects.values().stream()
                .map(
                    subject ->
                        subject.edit() == ResourcePlan.Edit.UNCHANGED
                                && affected.test(subject.after())
                            ? new Subject(
                                subject.after(), subject.before(), ResourcePlan.Edit.CHANGED)
                            : subject),
            readers)
        .filter(subject -> !spec.changedOnly() || subject.edit() != ResourcePlan.Edit.UNCHANGED)
        .toList();
  }

  Optional<CoralCluster> clusterOf(Managed resource) {
    String name = LiveNamespace.clusterOf(resource);
    return after.get(CoralCluster.class, live.name, name, () -> live.cluster(name));
  }

  /** Whether its cluster's edit concerns an add-on or pool, as an edit of the agent does not. */
  private boolean isSteered(Managed part) {
    Function<CoralCluster, JsonNode> rest =
        cluster ->
            applied
                .json(cluster)
                .withObjectProperty("spec")
                .without(List.of("agent", "eks", "aks", "interval"));
    return !clusterOf(part).map(rest).equals(live.cluster(LiveNamespace.clusterOf(part)).map(rest));
  }

  private void add(ProposedObject object) {
    Optional<ObjectNode> manifest = Optional.ofNullable(object.after()).map(InlineValues::parse);
    Class<? extends Managed> kind = MANAGED.get(object.kind());
    if (kind != null) {
      addManaged(kind, object, manifest);
    } else if (object.kind().equals(Secret.class.getSimpleName())) {
      secretsToCome.add(object.name());
    } else if (object.kind().equals(ConfigMap.class.getSimpleName())) {
      addConfigMap(object, manifest);
    } else if (object.kind().equals(CoralRollout.class.getSimpleName())) {
      addRollout(object, manifest);
    } else if (isValid(object, manifest, Optional.empty()) && !object.asInBase()) {
      remarks.add(
          ResourcePlan.remark(
              object.kind(),
              object.name(),
              ResourcePlan.Edit.UNCHANGED,
              List.of(),
              List.of("What an edit of it would do. A plan uses only live accounts."),
              List.of()));
    }
  }

  private <T extends Managed> void addManaged(
      Class<T> kind, ProposedObject object, Optional<ObjectNode> manifest) {
    Optional<T> stored = live.find(object.resource()).map(kind::cast);
    if (!isValid(object, manifest, stored)) {
      return;
    }
    Optional<ObjectNode> base =
        object
            .inBase()
            .map(InlineValues::parse)
            .filter(
                earlier ->
                    object.asInBase()
                        || Manifests.check(object, earlier, live.name, stored.map(applied::json))
                            .isEmpty());
    Optional<T> next =
        manifest
            .map(json -> applied.resource(kind, json, stored, base))
            .or(() -> stored.map(found -> applied.deleted(kind, found)));
    Optional<T> former =
        object.asInBase()
            ? next
            : base.map(json -> applied.resource(kind, json, stored, Optional.empty()));
    former.ifPresent(before::put);
    next.ifPresent(
        resource -> {
          after.put(resource);
          boolean same =
              spec.withBase()
                  ? object.asInBase()
                  : stored
                      .filter(
                          found ->
                              found.request().equals(resource.request())
                                  && found
                                      .getMetadata()
                                      .getAnnotations()
                                      .equals(resource.getMetadata().getAnnotations()))
                      .isPresent();
          ResourcePlan.Edit edit =
              manifest.isEmpty()
                  ? ResourcePlan.Edit.REMOVED
                  : same
                      ? ResourcePlan.Edit.UNCHANGED
                      : stored.isEmpty() ? ResourcePlan.Edit.ADDED : ResourcePlan.Edit.CHANGED;
          subjects.put(
              object.resource(), new Subject(resource, former.map(Managed.class::cast), edit));
        });
  }

  private void addConfigMap(ProposedObject object, Optional<ObjectNode> manifest) {
    Optional<ConfigMap> next = manifest.map(json -> applied.configMap(object.name(), json));
    Optional<Map<String, String>> stored =
        live.read(ConfigMap.class, object.name()).map(ConfigMap::getData);
    if (!next.map(ConfigMap::getData).equals(stored)) {
      next.ifPresentOrElse(
          after::put, () -> after.remove(ConfigMap.class, live.name, object.name()));
    }
    object
        .inBase()
        .ifPresent(earlier -> before.put(applied.configMap(object.name(), earlier.parse())));
    if (spec.withBase() ? !object.asInBase() : !next.map(ConfigMap::getData).equals(stored)) {
      changedConfigMaps.add(object.name());
    }
  }

  private void addRollout(ProposedObject object, Optional<ObjectNode> manifest) {
    Optional<CoralRollout> stored = live.read(CoralRollout.class, object.name());
    if (isValid(object, manifest, stored)) {
      manifest.ifPresentOrElse(
          json -> after.put(applied.resource(CoralRollout.class, json, stored, Optional.empty())),
          () -> after.remove(CoralRollout.class, live.name, object.name()));
    }
  }

  private boolean isValid(
      ProposedObject object,
      Optional<ObjectNode> manifest,
      Optional<? extends HasMetadata> stored) {
    List<ResourcePlan.Fault> faults =
        manifest
            .map(json -> Manifests.check(object, json, live.name, stored.map(applied::json)))
            .orElse(List.of());
    if (!faults.isEmpty()) {
      invalid.add(object.resource());
      remarks.add(
          ResourcePlan.remark(
              object.kind(),
              object.name(),
              stored.isPresent() ? ResourcePlan.Edit.CHANGED : ResourcePlan.Edit.ADDED,
              List.of(),
              List.of(),
              faults));
    }
    return faults.isEmpty();
  }
}
