package io.coraloperator.cli;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Answers kubectl's own completion, through the program kubectl_complete-coral. */
@Command(name = "__complete", hidden = true)
final class CompleteCommand implements Runnable {
  @Spec private @Nullable CommandSpec spec;

  @Parameters private List<String> words = List.of("");

  @Override
  public void run() {
    CommandSpec own = requireNonNull(spec);
    String begun = words.getLast();
    List<CharSequence> endings = new ArrayList<>();
    int cursor = begun.length();
    // picocli gives what follows the cursor, or whole words if it moves the cursor back.
    boolean whole =
        AutoComplete.complete(
                own.root(), words.toArray(String[]::new), words.size() - 1, cursor, cursor, endings)
            < cursor;
    endings.stream()
        .map(ending -> (whole ? "" : begun) + ending.toString().strip())
        .sorted()
        .forEach(own.commandLine().getOut()::println);
    // Cobra's directive: with no match, the shell offers files.
    own.commandLine().getOut().println(":0");
  }
}
