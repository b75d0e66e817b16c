package io.coraloperator.cli;

import static java.util.Objects.requireNonNullElse;

import io.coraloperator.cli.discover.DiscoverCommand;
import io.coraloperator.cli.plan.PlanCommand;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.cli.validate.ValidateCommand;
import io.coraloperator.plan.Interruption;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of the command line. */
@Command(
    name = "kubectl-coral",
    description = "Plans, discovers and checks the manifests of coral-operator.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "  kubectl coral plan -k fleet --base ../main/fleet",
      "  kubectl coral discover aws --all-regions --out fleet",
      "  kubectl coral validate -k fleet"
    })
public final class KubectlCoral {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Shows the version.")
  boolean version;

  private KubectlCoral() {}

  public static void main(String[] arguments) {
    // The libraries log for a server. Whatever matters here comes back as an error.
    System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    System.setProperty("org.jboss.logging.provider", "jdk");
    LogManager.getLogManager().reset();
    System.exit(run(Terminal.ofProcess(), arguments));
  }

  /** Gives the exit status. A mistake in the arguments is 1, since 2 stands for changes. */
  public static int run(Terminal terminal, String... arguments) {
    var root =
        new CommandLine(new KubectlCoral())
            .addSubcommand(new PlanCommand(terminal))
            .addSubcommand(new DiscoverCommand(terminal))
            .addSubcommand(new ValidateCommand(terminal))
            .addSubcommand(new CompletionCommand())
            .addSubcommand(
                new CommandLine(new CompleteCommand())
                    .setStopAtPositional(true)
                    .setUnmatchedOptionsArePositionalParams(true));
    root.getCommandSpec()
        .version(
            "kubectl-coral "
                + requireNonNullElse(
                    KubectlCoral.class.getPackage().getImplementationVersion(), "(not packaged)"));

    layOut(root);
    return root.setOut(terminal.out())
        .setErr(terminal.err())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                terminal.coloured() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
        .setParameterExceptionHandler(
            (mistake, _) -> {
              terminal.error("Error: " + mistake.getMessage());
              CommandLine.UnmatchedArgumentException.printSuggestions(mistake, terminal.err());
              terminal.error(
                  "See %s --help."
                      .formatted(
                          mistake
                              .getCommandLine()
                              .getCommandSpec()
                              .qualifiedName()
                              .replaceFirst("-", " ")));
              return 1;
            })
        .setExecutionExceptionHandler(
            (failure, _, _) -> {
              if (!(failure instanceof CommandFailure || failure instanceof Interruption)) {
                throw failure;
              }
              terminal.error("Error: " + failure.getMessage());
              return 1;
            })
        .execute(arguments);
  }

  private static void layOut(CommandLine command) {
    command.getSubcommands().values().forEach(KubectlCoral::layOut);
    var usage =
        command
            .getCommandSpec()
            .usageMessage()
            .abbreviateSynopsis(true)
            .sortOptions(false)
            .width(100)
            .optionListHeading("%nOptions:%n")
            .commandListHeading("%nCommands:%n");
    if (usage.footer().length > 0) {
      usage.footerHeading("%nExamples:%n");
    }
  }
}
