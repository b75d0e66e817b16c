package io.coraloperator.operator.gate;

import io.coraloperator.api.Digests;
import io.coraloperator.api.Gated;
import io.coraloperator.api.Managed;
import io.coraloperator.api.RolloutRecord.Inputs;
import io.coraloperator.api.ValuesSource;
import io.coraloperator.operator.DesiredState;
import io.coraloperator.operator.ReconcileContext;
import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads a member's gated inputs. While its spec and sources are those on record, no value is
 * parsed.
 */
final class InputReader {
  /**
   * What a person has to correct in the manifest or its sources. Such a mistake is a change like
   * any other.
   */
  private static final Set<Reason> MISTAKES =
      EnumSet.of(
          Reason.INVALID_VALUES,
          Reason.SECRET_NOT_FOUND,
          Reason.INVALID_SECRET,
          Reason.CONFIG_MAP_NOT_FOUND);

  private static final int MOST_NAMED = 3;

  private final Managed resource;
  private final Gated gated;
  private final DesiredState desired;
  private final ReconcileContext context;
  private final Lazy<Map<String, String>> byName;

  InputReader(
      Managed resource,
      Gated gated,
      GatedSpec spec,
      DesiredState desired,
      ReconcileContext context) {
    this.resource = resource;
    this.gated = gated;
    this.desired = desired;
    this.context = context;
    this.byName = new Lazy<>(() -> spec.inputs(values(), desired.floatingVersion()));
  }

  /** Throws an {@link Interruption} if they cannot be told for now. */
  Inputs read(Optional<Inputs> last) {
    Read<Boolean> fetched =
        Read.of(
            () -> {
              desired.values().ifPresent(GatedValues::fetch);
              return true;
            });
    if (fetched instanceof Read.Failed(Interruption failure)
        && !MISTAKES.contains(failure.reason())) {
      throw failure;
    }

    long generation = resource.getMetadata().getGeneration();
    List<String> sources =
        gated.sources().isEmpty()
            ? null
            : gated.sources().stream()
                .map(
                    source ->
                        metadata(source.kind(), source.name())
                            .map(ObjectMeta::getResourceVersion)
                            .orElse(""))
                .toList();
    return last.filter(
            known ->
                known.generation() == generation
                    && Objects.equals(known.sources(), sources)
                    && desired.floatingVersion().isEmpty())
        .orElseGet(
            () ->
                new Inputs(
                    generation,
                    sources,
                    StringUtils.defaultIfEmpty(Digests.of(byName.get()).toString(), null),
                    gated.version().orElse(null)));
  }

  /** Names the inputs, and no value but the version. */
  String describe(Digests edits) {
    List<String> set =
        byName.get().keySet().stream()
            .filter(edits::sets)
            .filter(name -> !name.equals(Digests.VERSION))
            .limit(MOST_NAMED)
            .map(name -> StringUtils.abbreviate(name, 60))
            .toList();
    List<String> named =
        Stream.concat(
                gated.version().filter(_ -> edits.sets(Digests.VERSION)).stream(), set.stream())
            .toList();
    int more = edits.byKey().size() - named.size();
    return named.isEmpty()
        ? "settings removed"
        : String.join(", ", named) + (more > 0 ? " and " + more + " more" : "");
  }

  private Map<String, String> values() {
    return switch (Read.optional(
        () ->
            desired
                .values()
                .map(
                    values ->
                        values.byName(
                            secret ->
                                metadata(ValuesSource.Kind.SECRET, secret)
                                    .map(ObjectMeta::getUid)
                                    .orElse(""))))) {
      case Read.Found(Map<String, String> values) -> values;
      case Read.Absent<Map<String, String>> _ -> Map.of();
      case Read.Failed(Interruption mistake) when MISTAKES.contains(mistake.reason()) ->
          Map.of("values that cannot be read", mistake.getMessage());
      case Read.Failed(Interruption failure) -> throw failure;
    };
  }

  private Optional<ObjectMeta> metadata(ValuesSource.Kind kind, String name) {
    return context.metadataOf(kind.type(), resource.getMetadata().getNamespace(), name);
  }
}
