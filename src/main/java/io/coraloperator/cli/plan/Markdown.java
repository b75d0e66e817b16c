package io.coraloperator.cli.plan;

import static java.util.stream.Collectors.joining;

import io.coraloperator.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;

/**
 * An outline as one comment. Whatever a pull request can choose stands in code, where it makes no
 * link, mention or command.
 */
record Markdown(Outline outline) {
  /** GitHub takes 65,536 characters. */
  private static final int MOST_CHARACTERS = 60_000;

  private static final int LONGEST_LINE = 500;
  private static final List<Integer> LINES_OF_A_BLOCK = List.of(Integer.MAX_VALUE, 100, 30, 10, 3);

  /**
   * Detail goes before any block does, and blocks go from the end, so removals and errors stay
   * longest.
   */
  String text() {
    return LINES_OF_A_BLOCK.stream()
        .map(lines -> String.join("", parts(lines)))
        .filter(text -> text.length() <= MOST_CHARACTERS)
        .findFirst()
        .orElseGet(
            () -> {
              List<String> parts = parts(LINES_OF_A_BLOCK.getLast());
              var text = new StringBuilder();
              int kept = 0;
              while (text.length() + parts.get(kept).length() <= MOST_CHARACTERS) {
                text.append(parts.get(kept++));
              }
              return text
                  + "\n**And %d more.** The whole plan does not fit a comment; the text output has it.\n"
                      .formatted(parts.size() - kept);
            });
  }

  private List<String> parts(int mostLines) {
    List<String> parts = new ArrayList<>(List.of("### Coral plan\n\n" + outline.summary + "\n"));
    for (Outline.Section section : outline.sections) {
      String heading = "\n#### " + section.title() + "\n";
      for (Outline.Block block : section.blocks()) {
        parts.add(
            heading
                + block(block, mostLines, Set.of("Removals", "Errors").contains(section.title())));
        heading = "";
      }
    }
    return parts;
  }

  private static String block(Outline.Block block, int mostLines, boolean open) {
    Stream<String> more =
        Stream.of("  ... %d more lines".formatted(block.lines().size() - mostLines))
            .filter(_ -> block.lines().size() > mostLines);
    return "\n<details%s><summary><code>%s</code></summary>\n\n```diff\n%s\n```\n\n</details>\n"
        .formatted(
            open ? " open" : "",
            StringEscapeUtils.escapeHtml4(safe(block.headline())).replace("@", "&#64;"),
            Stream.concat(block.lines().stream().limit(mostLines).map(Markdown::safe), more)
                .collect(joining("\n")));
  }

  /** No line can then end the block of code. */
  private static String safe(String line) {
    return StringUtils.abbreviate(Terminal.printable(line), LONGEST_LINE).replaceAll("`{3,}", "``");
  }
}
