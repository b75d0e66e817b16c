package io.coraloperator.cli.plan;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.cli.terminal.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/**
 * Resources with equal changes. Where only their clusters' names differ, the lines have a stand-in
 * for those.
 */
record Group(List<Report.Entry> members, List<PlannedChange> changes, List<String> notes) {
  private static final int MOST_NAMED = 8;

  private record Likeness(
      String kind, boolean removed, List<PlannedChange> changes, List<String> notes) {}

  /** The largest first. */
  static List<Group> of(
      List<Report.Entry> entries, Function<ResourcePlan, List<PlannedChange>> part) {
    Map<Likeness, List<Report.Entry>> alike =
        entries.stream()
            .collect(
                Collectors.groupingBy(
                    entry -> likeness(entry.plan(), part, UnaryOperator.identity()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<Group> groups = new ArrayList<>();
    Map<Likeness, List<Report.Entry>> apartFromNames = new LinkedHashMap<>();
    alike.forEach(
        (likeness, members) -> {
          if (members.size() > 1) {
            groups.add(new Group(members, likeness.changes(), likeness.notes()));
          } else {
            apartFromNames
                .computeIfAbsent(
                    likeness(members.getFirst().plan(), part, anonymous(members.getFirst().plan())),
                    _ -> new ArrayList<>())
                .addAll(members);
          }
        });
    apartFromNames.forEach(
        (likeness, members) ->
            groups.add(
                new Group(
                    members,
                    members.size() > 1 ? likeness.changes() : part.apply(members.getFirst().plan()),
                    likeness.notes())));
    return groups.stream().sorted(Comparator.comparingInt(group -> -group.members.size())).toList();
  }

  /** As in "57 clusters: chart 1.0.0 to 1.1.0". */
  String headline() {
    ResourcePlan first = members.getFirst().plan();
    String noun =
        switch (first.kind()) {
          case "CoralCluster" -> "cluster";
          case "CoralNodePool" -> "pool";
          default -> "add-on";
        };
    String what =
        first.removal() != null && first.kind().equals("CoralCluster")
            ? "disconnected"
            : first.removal() != null
                ? "removed"
                : changes.isEmpty() ? first.edit().name().toLowerCase(Locale.ROOT) : summary();
    return Words.count(members.size(), noun) + ": " + what;
  }

  /** By wave, in the order in which they go. */
  List<String> names() {
    Map<Optional<ResourcePlan.Turn>, List<String>> waves =
        members.stream()
            .sorted(
                Comparator.comparingInt(
                    entry -> entry.plan().wave() == null ? -1 : entry.plan().wave().order()))
            .collect(
                Collectors.groupingBy(
                    entry -> Optional.ofNullable(entry.plan().wave()),
                    LinkedHashMap::new,
                    Collectors.mapping(
                        entry -> entry.namespace() + "/" + entry.plan().name(),
                        Collectors.toList())));
    return waves.entrySet().stream()
        .map(
            wave ->
                wave.getKey()
                        .map(turn -> "Wave %s of %s: ".formatted(turn.name(), turn.rollout()))
                        .orElse(waves.size() > 1 ? "At once: " : "")
                    + Words.some(wave.getValue(), MOST_NAMED))
        .toList();
  }

  private String summary() {
    List<PlannedChange> own = changes.stream().filter(change -> change.partOf() == null).toList();
    List<String> parts =
        (own.isEmpty() ? changes : own)
            .stream()
                .sorted(Comparator.comparing(change -> !change.action().equals("Install")))
                .flatMap(Group::phrases)
                .distinct()
                .toList();
    return Words.some(parts, 2);
  }

  private static Stream<String> phrases(PlannedChange change) {
    List<FieldChange> fields = requireNonNullElse(change.fields(), List.of());
    Optional<FieldChange> chart =
        fields.stream().filter(field -> field.path().equals("chart")).findFirst();
    if (change.action().equals("Install") && chart.isPresent()) {
      return Stream.of("install " + chart.get().to());
    }
    if (fields.isEmpty() || !Set.of("Update", "Upgrade").contains(change.action())) {
      return Stream.of(change.action().toLowerCase(Locale.ROOT) + " " + change.object());
    }
    return fields.stream()
        .sorted(Comparator.comparing(field -> field.path().startsWith("tags.")))
        .map(
            field -> {
              if (field.from() == null
                  || field.to() == null
                  || field.to().equals(FieldChange.HIDDEN)) {
                return field.path()
                    + (field.to() == null
                        ? " removed"
                        : field.from() == null ? " set" : " changed");
              }
              // A chart's name comes before each version.
              String shared =
                  field.path().equals("chart")
                          && field
                              .to()
                              .startsWith(StringUtils.substringBefore(field.from(), ' ') + " ")
                      ? StringUtils.substringBefore(field.from(), ' ') + " "
                      : "";
              return "%s %s to %s"
                  .formatted(
                      field.path(),
                      StringUtils.abbreviate(Strings.CS.removeStart(field.from(), shared), 40),
                      StringUtils.abbreviate(Strings.CS.removeStart(field.to(), shared), 40));
            });
  }

  private static Likeness likeness(
      ResourcePlan plan,
      Function<ResourcePlan, List<PlannedChange>> part,
      UnaryOperator<String> rename) {
    return new Likeness(
        plan.kind(),
        plan.removal() != null,
        part.apply(plan).stream()
            .map(
                change ->
                    new PlannedChange(
                        rename.apply(change.object()),
                        change.action(),
                        change.fields() == null
                            ? null
                            : change.fields().stream()
                                .map(
                                    field ->
                                        new FieldChange(
                                            field.path(),
                                            field.from() == null
                                                ? null
                                                : rename.apply(field.from()),
                                            field.to() == null ? null : rename.apply(field.to())))
                                .toList(),
                        change.partOf()))
            .toList(),
        plan.notes());
  }

  /**
   * The cluster's id, its name in its cloud with any hash that follows, and its resource's name.
   */
  private static UnaryOperator<String> anonymous(ResourcePlan plan) {
    List<String> names =
        Optional.ofNullable(plan.cluster()).stream()
            .flatMap(
                place ->
                    Stream.of(
                        place.id(), StringUtils.substringAfterLast(place.id(), '/'), place.name()))
            .filter(StringUtils::isNotEmpty)
            .sorted(Comparator.comparingInt(name -> -name.length()))
            .map(Pattern::quote)
            .toList();
    Pattern any =
        Pattern.compile(
            "(?i)(?<![a-z0-9])(" + String.join("|", names) + ")(-[0-9a-f]{8})?(?![a-z0-9])");
    return text -> names.isEmpty() ? text : any.matcher(text).replaceAll("<cluster>");
  }
}
