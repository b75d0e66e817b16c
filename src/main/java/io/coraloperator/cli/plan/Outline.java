package io.coraloperator.cli.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.coraloperator.api.Api;
import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.cli.input.Mistake;
import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.cli.terminal.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A report as people read it, in the order that matters: removals, errors, changes, drift, and what
 * was not shown.
 */
final class Outline {
  record Section(String title, List<Block> blocks) {}

  /** Each line starts with a sign, or a space, and a space. */
  record Block(String headline, List<String> lines) {}

  private static final int MOST_NAMED = 8;

  final String summary;
  final List<Section> sections;

  Outline(Report report) {
    List<Report.Entry> all = report.resources();
    List<Report.Entry> removals =
        having(all, entry -> entry.plan().removal() != null && entry.changes());
    List<Report.Entry> changes =
        having(all, entry -> entry.plan().removal() == null && entry.changes());
    List<Report.Entry> drift = having(all, entry -> !entry.plan().drift().isEmpty());
    List<Report.Entry> quiet =
        having(
            all, entry -> !entry.changes() && entry.plan().edit() != ResourcePlan.Edit.UNCHANGED);
    sections =
        Stream.of(
                new Section(
                    "Removals",
                    Stream.concat(
                            burst(removals).stream(),
                            blocks(removals, ResourcePlan::changes).stream())
                        .toList()),
                new Section("Errors", errors(report.errors())),
                new Section("Changes", blocks(changes, ResourcePlan::changes)),
                new Section(
                    "Drift, which is not this change's doing", blocks(drift, ResourcePlan::drift)),
                new Section("Notes", remarks(quiet, ResourcePlan::notes)),
                new Section(
                    "Not shown",
                    Stream.concat(
                            remarks(all, ResourcePlan::hidden).stream(),
                            Stream.of(report.secrets())
                                .filter(secrets -> !secrets.isEmpty())
                                .map(
                                    secrets ->
                                        new Block(
                                            "What the Secrets in the manifests would change. They are never uploaded, and the live ones are used.",
                                            List.of("  " + Words.some(secrets, MOST_NAMED)))))
                        .toList()))
            .filter(section -> !section.blocks().isEmpty())
            .toList();
    long unchanged =
        all.stream()
            .filter(
                entry ->
                    entry.plan().cluster() != null
                        && !entry.changes()
                        && entry.plan().drift().isEmpty()
                        && entry.plan().errors().isEmpty())
            .count();
    summary =
        report.result() == Report.Outcome.NO_CHANGES
            ? "No changes in %s.".formatted(Words.count(unchanged, "resource"))
            : "Plan: %d to remove, %d to change, %s%d unchanged%s."
                .formatted(
                    removals.size(),
                    changes.size(),
                    drift.isEmpty() ? "" : drift.size() + " with drift, ",
                    unchanged,
                    report.errors().isEmpty()
                        ? ""
                        : ", " + Words.count(report.errors().size(), "error"));
  }

  void print(Terminal terminal) {
    for (Section section : sections) {
      terminal.print(Terminal.Colour.BOLD, section.title());
      for (Block block : section.blocks()) {
        terminal.print("");
        terminal.print(Terminal.Colour.BOLD, "  " + block.headline());
        block
            .lines()
            .forEach(
                line ->
                    terminal.print(
                        switch (line.charAt(0)) {
                          case '+' -> Terminal.Colour.GREEN;
                          case '-' -> Terminal.Colour.RED;
                          case '~', '!' -> Terminal.Colour.YELLOW;
                          default -> Terminal.Colour.PLAIN;
                        },
                        "  " + line));
      }
      terminal.print("");
    }
    terminal.print(Terminal.Colour.BOLD, summary);
  }

  private static List<Report.Entry> having(
      List<Report.Entry> entries, Predicate<Report.Entry> which) {
    return entries.stream().filter(which).toList();
  }

  private static List<Block> blocks(
      List<Report.Entry> entries, Function<ResourcePlan, List<PlannedChange>> part) {
    return Group.of(entries, part).stream()
        .map(
            group ->
                new Block(
                    group.headline(),
                    Stream.of(
                            group.names().stream().map("  "::concat),
                            group.notes().stream().map("! "::concat),
                            CommonFields.folded(group.changes()).stream().flatMap(Outline::lines))
                        .flatMap(lines -> lines)
                        .toList()))
        .toList();
  }

  private static Stream<String> lines(PlannedChange change) {
    String sign =
        switch (change.action()) {
          case "Create", "Install" -> "+ ";
          case "Delete", "Uninstall" -> "- ";
          default -> "~ ";
        };
    String indent = change.partOf() == null ? "" : "  ";
    return Stream.concat(
        Stream.of(sign + indent + change.action() + " " + change.object()),
        requireNonNullElse(change.fields(), List.<FieldChange>of()).stream()
            .map(
                field ->
                    "      "
                        + indent
                        + (field.from() == null
                            ? field.path() + (field.to() == null ? "" : ": " + field.to())
                            : field.toString())));
  }

  private static Optional<Block> burst(List<Report.Entry> removals) {
    long clusters =
        removals.stream()
            .filter(entry -> entry.plan().removal() == ResourcePlan.Removal.UNCONFIRMED)
            .collect(
                Collectors.groupingBy(
                    Report.Entry::namespace,
                    Collectors.mapping(entry -> entry.plan().cluster(), Collectors.toSet())))
            .values()
            .stream()
            .filter(ofNamespace -> ofNamespace.size() > 1)
            .mapToLong(Set::size)
            .sum();
    return Optional.of(
            new Block(
                "Removals on %d clusters are a burst".formatted(clusters),
                List.of(
                    "! The operator holds each until it has the annotation %s."
                        .formatted(Api.CONFIRM_REMOVAL))))
        .filter(_ -> clusters > 0);
  }

  private static List<Block> errors(List<Mistake> errors) {
    return grouped(
            errors.stream()
                .map(
                    error ->
                        Map.entry(
                            (error.field().isEmpty() ? "" : error.field() + ": ") + error.message(),
                            Stream.of(error.file(), error.resource())
                                .filter(part -> !part.isEmpty())
                                .collect(joining(": ")))))
        .entrySet()
        .stream()
        .map(
            same ->
                new Block(
                    StringUtils.defaultIfEmpty(
                        Words.some(same.getValue(), MOST_NAMED), "Nothing was planned"),
                    same.getKey().lines().limit(20).map("- "::concat).toList()))
        .toList();
  }

  private static List<Block> remarks(
      List<Report.Entry> entries, Function<ResourcePlan, List<String>> part) {
    return grouped(
            entries.stream()
                .flatMap(
                    entry ->
                        part.apply(entry.plan()).stream()
                            .map(remark -> Map.entry(remark, entry.title()))))
        .entrySet()
        .stream()
        .map(
            same ->
                new Block(same.getKey(), List.of("  " + Words.some(same.getValue(), MOST_NAMED))))
        .toList();
  }

  private static Map<String, List<String>> grouped(Stream<Map.Entry<String, String>> said) {
    return said.collect(
        Collectors.groupingBy(
            Map.Entry::getKey,
            LinkedHashMap::new,
            Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }
}
