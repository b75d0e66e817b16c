package io.coraloperator.cli.plan;

import static java.util.Objects.requireNonNull;

import io.coraloperator.cli.input.Input;
import io.coraloperator.cli.input.InputOptions;
import io.coraloperator.cli.input.Mistake;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.KubectlOptions;
import io.coraloperator.cli.terminal.Terminal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Has the running operator plan manifests, through a CoralPlan in each of their namespaces. */
@Command(
    name = "plan",
    header = "Says what merging manifests would do.",
    description =
        "The operator does the planning, so this needs no cloud credentials: only the role coral-operator-plan. Secrets are never uploaded. Exits with 0 for no change, 2 for changes, and 1 for an error or anything that could not be checked.",
    footer = {
      "  kubectl coral plan -f prod.yaml -n fleet",
      "  kubectl coral plan -k fleet --base ../main/fleet -o markdown > plan.md",
      "  helm template fleet ./chart | kubectl coral plan -f - -o json"
    })
public final class PlanCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON,
    MARKDOWN;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Terminal terminal;
  @Mixin private final InputOptions input = new InputOptions();

  @Option(
      names = "--changed-only",
      description = "Leaves out the resources that the change does not touch, and so their drift.")
  private boolean changedOnly;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text, the default, json, or markdown for a comment.")
  private Format format = Format.TEXT;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long to wait while the operator makes no progress. By default 120.")
  private int timeout = 120;

  @Mixin private final KubectlOptions kubectl = new KubectlOptions();

  public PlanCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Report report;
    try {
      report = plan();
    } catch (CommandFailure failure) {
      if (format == Format.TEXT) {
        throw failure;
      }
      // Whatever posts or parses the output then has something to go on.
      terminal.error("Error: " + failure.getMessage());
      report =
          Report.of(
              List.of(),
              List.of(),
              List.of(new Mistake("", "", "", requireNonNull(failure.getMessage()))));
    }
    terminal.endProgress();
    switch (format) {
      case JSON -> terminal.printJson(report);
      case MARKDOWN -> terminal.out().println(new Markdown(new Outline(report)).text());
      case TEXT -> new Outline(report).print(terminal);
    }
    return report.exitStatus();
  }

  private Report plan() {
    try (var management = ManagementCluster.connect(kubectl)) {
      Input after = input.read(terminal).only(Upload::concerns);
      Optional<Input> before = input.readBase(terminal).map(base -> base.only(Upload::concerns));
      String namespace = kubectl.namespace().orElseGet(management::namespace);
      var upload = new Upload(after, before, namespace);
      List<Mistake> mistakes = upload.mistakes(kubectl.namespace().isPresent());
      if (!mistakes.isEmpty()) {
        return Report.of(List.of(), List.of(), mistakes);
      }

      List<Report.Entry> entries = new ArrayList<>();
      List<Mistake> errors = new ArrayList<>();
      upload
          .byNamespace(changedOnly)
          .forEach(
              (where, spec) -> {
                try {
                  new Question(management, where, terminal, Duration.ofSeconds(timeout))
                      .ask(spec)
                      .forEach(
                          plan ->
                              entries.add(
                                  new Report.Entry(where, upload.fileOf(where, plan), plan)));
                } catch (CommandFailure failure) {
                  errors.add(
                      new Mistake(
                          "", "Namespace " + where, "", requireNonNull(failure.getMessage())));
                }
              });
      return Report.of(entries, upload.secretsWithheld(), errors);
    }
  }
}
