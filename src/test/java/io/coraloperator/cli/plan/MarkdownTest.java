package io.coraloperator.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.FieldChange;
import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.cli.input.Mistake;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MarkdownTest {
  private static Report.Entry entry(String cluster, String to) {
    var change =
        new PlannedChange(
            "IAM role zoorik-agent-" + cluster,
            "Update",
            List.of(new FieldChange("chart", "coral-agent 1.0.0", to)),
            null);
    return new Report.Entry(
        "fleet",
        "fleet.yaml",
        new ResourcePlan(
            "CoralCluster",
            cluster,
            ResourcePlan.Edit.CHANGED,
            new ResourcePlan.Place(cluster, null),
            null,
            null,
            List.of(change),
            List.of(),
            List.of(),
            List.of(),
            false,
            List.of()));
  }

  private static String markdown(Stream<Report.Entry> entries, Mistake... errors) {
    return new Markdown(new Outline(Report.of(entries.toList(), List.of(), List.of(errors))))
        .text();
  }

  @Test
  void changesThatDifferOnlyInTheirClustersNamesAreOneGroup() {
    assertThat(
            markdown(
                IntStream.range(0, 57)
                    .mapToObj(number -> entry("c" + number, "coral-agent 1.1.0"))))
        .containsOnlyOnce("<details")
        .contains("57 clusters: chart 1.0.0 to 1.1.0", "zoorik-agent-<cluster>");
  }

  @Test
  void aHugePlanFitsOneCommentAndKeepsItsErrors() {
    assertThat(
            markdown(
                IntStream.range(0, 2000)
                    .mapToObj(number -> entry("c" + number, "coral-agent 2.0." + number)),
                new Mistake("a.yaml", "CoralCluster z", "spec.mode", "is wrong")))
        .hasSizeLessThan(65_536)
        .contains("spec.mode: is wrong", "2000 to change", "does not fit a comment");
  }

  @Test
  void aValueCannotLeaveItsCode() {
    var text = markdown(Stream.of(entry("c", "x\n```\n/merge </code>@team")));
    assertThat(text.lines().filter(line -> line.contains("```"))).containsExactly("```diff", "```");
    assertThat(text.lines()).noneMatch(line -> line.startsWith("/"));
    assertThat(text.lines().filter(line -> line.contains("<summary>")))
        .singleElement()
        .asString()
        .containsOnlyOnce("</code>")
        .doesNotContain("@");
  }

  @Test
  void aLabelThatChangesOnManyObjectsIsSaidOnce() {
    var label = new FieldChange("metadata.labels.version", "1", "2");
    var image = new FieldChange("spec.image", "1", "2");
    var changes =
        Stream.of("a", "b", "c", "d")
            .map(
                name ->
                    new PlannedChange(
                        name,
                        "Update",
                        name.equals("b") ? List.of(label, image) : List.of(label),
                        "release"))
            .toList();
    assertThat(CommonFields.folded(changes))
        .containsExactly(
            new PlannedChange("b", "Update", List.of(image), "release"),
            new PlannedChange("4 objects", "Update", List.of(label), "release"));
  }
}
