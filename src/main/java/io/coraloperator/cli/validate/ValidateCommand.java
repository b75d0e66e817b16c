package io.coraloperator.cli.validate;

import io.coraloperator.cli.input.Document;
import io.coraloperator.cli.input.Input;
import io.coraloperator.cli.input.InputOptions;
import io.coraloperator.cli.input.Mistake;
import io.coraloperator.cli.terminal.CommandFailure;
import io.coraloperator.cli.terminal.KubectlOptions;
import io.coraloperator.cli.terminal.OutputOption;
import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.cli.terminal.Words;
import io.coraloperator.schema.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Checks manifests against the CRDs that are built in. */
@Command(
    name = "validate",
    header = "Checks manifests as the API server would, with no cluster.",
    description =
        "Other kinds are passed over. With --base it also checks the fields that cannot change. Exits with 0 if all are valid, and with 1 if not.",
    footer = {
      "  kubectl coral validate -k clusters/",
      "  kubectl coral validate -f prod.yaml --base old/prod.yaml",
      "  helm template fleet ./chart | kubectl coral validate -o json"
    })
public final class ValidateCommand implements Callable<Integer> {
  record Report(boolean valid, int resources, List<Mistake> errors) {}

  private final Terminal terminal;
  @Mixin private final InputOptions input = new InputOptions();
  @Mixin private final OutputOption output = new OutputOption();
  @Mixin private final KubectlOptions kubectl = new KubectlOptions();

  public ValidateCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Input manifests = input.read(terminal).only(Document::isCoral);
    if (manifests.documents().isEmpty() && manifests.mistakes().isEmpty()) {
      throw new CommandFailure(
          "The input has no Coral resource, so nothing was checked. Check the path, or what feeds the pipe.");
    }
    List<Mistake> mistakes = check(manifests, input.readBase(terminal));
    terminal.endProgress();
    print(new Report(mistakes.isEmpty(), manifests.documents().size(), mistakes));
    return mistakes.isEmpty() ? 0 : 1;
  }

  private List<Mistake> check(Input manifests, Optional<Input> base) {
    String namespace = kubectl.namespace().orElse("");
    List<Mistake> mistakes = new ArrayList<>(manifests.mistakesIn(namespace, !namespace.isEmpty()));
    base.ifPresent(earlier -> mistakes.addAll(earlier.mistakes()));
    Map<Document.Key, Document> before =
        base.map(earlier -> earlier.byKey(namespace)).orElse(Map.of());
    for (Document document : manifests.documents()) {
      Document.Key key = document.key(namespace);
      terminal.progress("Checking " + key);
      Validator.check(document.json(), Optional.ofNullable(before.get(key)).map(Document::json))
          .forEach(violation -> mistakes.add(Mistake.in(document, namespace, violation)));
    }
    return mistakes;
  }

  private void print(Report report) {
    if (output.json()) {
      terminal.printJson(report);
      return;
    }
    report.errors().forEach(mistake -> terminal.print(mistake.toString()));
    terminal.print(
        report.valid() ? Terminal.Colour.GREEN : Terminal.Colour.RED,
        "%s checked: %s."
            .formatted(
                Words.count(report.resources(), "resource"),
                report.valid() ? "no errors" : Words.count(report.errors().size(), "error")));
  }
}
