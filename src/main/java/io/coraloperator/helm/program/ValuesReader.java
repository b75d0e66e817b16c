package io.coraloperator.helm.program;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.coraloperator.api.InlineValues;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Yaml;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Has helm read a file of values, once for each text, by a dry run of an empty chart. */
@Singleton
final class ValuesReader {
  private static final Pattern LINE = Pattern.compile("yaml: line (\\d+)");

  private sealed interface Reading {
    record Read(InlineValues values) implements Reading {}

    /**
     * It follows the file's name in a sentence, and quotes nothing of a text that may be secret.
     */
    record Refused(String complaint) implements Reading {}
  }

  private final HelmProcess helm;
  private final Scratch scratch;
  private final Answers<Reading> readings =
      new Answers<>(
          reading ->
              reading instanceof Reading.Read(InlineValues values) ? values.json().length() : 0);

  ValuesReader(HelmProcess helm, Scratch scratch) {
    this.helm = helm;
    this.scratch = scratch;
  }

  InlineValues read(String text, String source) {
    return switch (readings.get(Text.fingerprint(text, 64), () -> ask(text))) {
      case Reading.Read(InlineValues values) -> values;
      case Reading.Refused(String complaint) ->
          throw new Problem(Reason.INVALID_VALUES, source + " " + complaint);
    };
  }

  private Reading ask(String text) {
    try (var workspace = scratch.workspace()) {
      Path chart = Files.createDirectory(workspace.dir().resolve("empty"));
      workspace.write("empty/Chart.yaml", "{apiVersion: v2, name: empty, version: 1.0.0}");
      helm.read(
          workspace,
          List.of(
              "install",
              "empty",
              chart.toString(),
              "--dry-run=client",
              "--output=json",
              "--kubeconfig=" + workspace.write("kubeconfig", ""),
              "--values=" + workspace.write("values.yaml", text)));
      return new Reading.Read(configIn(workspace.output()));
    } catch (HelmProcess.Failure failure) {
      return new Reading.Refused(complaint(failure.said()));
    } catch (Slots.Crowded crowded) {
      throw new StillWaiting(
          Finding.waiting("Waiting for one of the operator's helm processes to be free.")
              .until(crowded.eased));
    } catch (StreamConstraintsException tooMuch) {
      return new Reading.Refused(
          "passes the limit of %d levels. Nest it less deeply.".formatted(Yaml.MOST_LEVELS));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InlineValues configIn(Path record) throws IOException {
    try (JsonParser json = Yaml.JSON.createParser(record.toFile())) {
      json.nextToken();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        if (json.nextToken() == JsonToken.START_OBJECT && field.equals("config")) {
          return InlineValues.read(json);
        }
        json.skipChildren();
      }
      return new InlineValues("{}", 1, 1);
    }
  }

  private static String complaint(String said) {
    Matcher line = LINE.matcher(said);
    if (said.contains("cannot unmarshal") && said.contains("into Go value of type map")) {
      return "must hold a YAML mapping of Helm values, like a values.yaml file.";
    } else if (said.contains("excessive aliasing")
        || said.contains("exceeded max depth")
        || said.contains("stopped at its limit")) {
      return "passes helm's own limits, with each alias counted in full. Make it smaller.";
    } else if (said.contains("failed to parse")) {
      return "is not valid YAML to helm%s. Correct it there; helm lint --values on it says more."
          .formatted(line.find() ? " at line " + line.group(1) : "");
    }
    throw new StillWaiting(
        "Helm could not read a file of values, and will try again: "
            + said.lines().findFirst().orElse(""));
  }
}
