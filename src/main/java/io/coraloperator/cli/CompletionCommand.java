package io.coraloperator.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints a script for shells that run kubectl-coral by that name. */
@Command(
    name = "completion",
    header = "Prints a completion script for bash or zsh.",
    description = "For kubectl's own completion, put kubectl_complete-coral on PATH instead.",
    footer = "  source <(kubectl-coral completion)")
final class CompletionCommand implements Runnable {
  @Spec private @Nullable CommandSpec spec;

  @Override
  public void run() {
    CommandSpec root = requireNonNull(spec).root();
    root.commandLine().getOut().println(AutoComplete.bash(root.name(), root.commandLine()));
  }
}
