package io.coraloperator.cli.discover;

import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.cli.terminal.Words;
import java.nio.file.Path;
import java.util.List;

/**
 * What a run of discover found and wrote.
 *
 * @param secrets how many Secret manifests it wrote
 * @param differing files that no longer say what is live
 * @param unlisted entries that a kustomization lacks
 * @param gaps what it could not read or express
 */
record DiscoveryReport(
    String out,
    String namespace,
    List<String> searched,
    int clusters,
    long agents,
    long addons,
    long pools,
    boolean firstRun,
    List<String> created,
    int secrets,
    List<String> differing,
    List<String> gone,
    List<String> unlisted,
    List<String> gaps) {
  void print(Terminal terminal) {
    terminal.print(
        Terminal.Colour.BOLD,
        "Found %s, with %s, %s and %s, in %s."
            .formatted(
                Words.count(clusters, "cluster"),
                Words.count(agents, "agent"),
                Words.count(addons, "add-on"),
                Words.count(pools, "pool"),
                Words.some(searched, 5)));
    section(terminal, Terminal.Colour.GREEN, "New:", firstRun ? List.of() : created);
    section(terminal, Terminal.Colour.YELLOW, "Gone, but still in the tree:", gone);
    section(terminal, Terminal.Colour.YELLOW, "Not as it is live, and left as it is:", differing);
    section(
        terminal,
        Terminal.Colour.YELLOW,
        "Add to the resources of these kustomizations:",
        unlisted);
    section(terminal, Terminal.Colour.RED, "Could not read or express:", gaps);
    terminal.print("");
    if (created.isEmpty() && secrets == 0) {
      terminal.print("No file was written.");
      return;
    }
    terminal.print(
        "Wrote %s to %s, in Plan mode. To apply them:"
            .formatted(Words.count(created.size(), "manifest"), out));
    terminal.print("  kubectl create namespace " + namespace);
    if (secrets > 0) {
      terminal.print(
          "  kubectl apply --server-side -f %s   # %s, which git ignores"
              .formatted(Path.of(out, TreeUpdate.SECRETS), Words.count(secrets, "Secret")));
    }
    terminal.print("  kubectl apply --server-side -k " + out);
  }

  private static void section(
      Terminal terminal, Terminal.Colour colour, String heading, List<String> lines) {
    if (!lines.isEmpty()) {
      terminal.print("");
      terminal.print(colour, heading);
      lines.forEach(line -> terminal.print("  " + line));
    }
  }
}
